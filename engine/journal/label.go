package journal

import (
	"encoding/binary"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
)

// A generation's first frame ends with a label: its own record, in a frame that zstd
// skips. So the file still says where it is from when seen.jsonl is lost.
const labelMagic = 0x184D2A5C

func labelOf(record Record) ([]byte, error) {
	record.File, record.End, record.SHA256 = "", 0, ""
	text, err := json.Marshal(record, encoding)
	label := binary.LittleEndian.AppendUint32(nil, labelMagic)
	return append(binary.LittleEndian.AppendUint32(label, uint32(len(text))), text...), err //nolint:gosec // a record is short
}

// labelAt returns the label that data starts with, and its size. That is 0 if there is none.
func labelAt(data []byte) (record Record, size int) {
	var header zstd.Header
	if header.Decode(data) != nil || !header.Skippable || int64(header.HeaderSize)+int64(header.SkippableSize) > int64(len(data)) {
		return record, 0
	}
	size = header.HeaderSize + int(header.SkippableSize)
	if json.Unmarshal(data[header.HeaderSize:size], &record, encoding) != nil {
		record = Record{}
	}
	return record, size
}

package embed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
)

// maxHeaderBytes is far above the header of any model that is small enough.
const maxHeaderBytes = 8 << 20

// tensor is an entry in the header of a safetensors file.
type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// tensorFile reads a safetensors file: the length of a header, the header in JSON, and the values. It keeps its first error.
type tensorFile struct {
	file        io.ReaderAt
	tensors     map[string]tensor
	start, size int64
	buffer      []byte
	err         error
}

func openTensors(file io.ReaderAt, size int64) (*tensorFile, error) {
	var length uint64
	err := binary.Read(io.NewSectionReader(file, 0, size), binary.LittleEndian, &length)
	if err != nil || length > maxHeaderBytes {
		return nil, errors.New("it is not in the safetensors format")
	}
	f := &tensorFile{file: file, start: 8 + int64(length), size: size}
	if err := json.UnmarshalRead(io.NewSectionReader(file, 8, int64(length)), &f.tensors); err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	return f, nil
}

// find returns where in the file the values of a tensor start.
func (f *tensorFile) find(name string, shape ...int) int64 {
	found, ok := f.tensors[name]
	if !ok {
		found, ok = f.tensors["bert."+name]
	}
	switch at := found.Offsets[0]; {
	case f.err != nil:
	case !ok:
		f.err = fmt.Errorf("it lacks %s", name)
	case found.Type != "F32":
		f.err = fmt.Errorf("%s is of type %s, and only F32 is read", name, found.Type)
	case !slices.Equal(found.Shape, shape):
		f.err = fmt.Errorf("%s has the shape %v, where %s gives %v", name, found.Shape, ConfigFile, shape)
	case at < 0 || at > f.size-f.start-4*int64(product(shape)):
		f.err = errors.New("it is cut short")
	}
	return f.start + found.Offsets[0]
}

// read returns the values of a tensor, in values if that has the room. After an error it returns none.
func (f *tensorFile) read(values []float32, name string, shape ...int) []float32 {
	at := f.find(name, shape...)
	if f.err != nil {
		return nil
	}
	count := product(shape)
	values, f.buffer = slices.Grow(values[:0], count)[:count], slices.Grow(f.buffer[:0], 4*count)
	f.err = readFloats(f.file, at, values, f.buffer)
	return values
}

// readFloats fills values from a file, through a buffer with the capacity for them.
func readFloats(file io.ReaderAt, at int64, values []float32, buffer []byte) error {
	buffer = buffer[:4*len(values)]
	_, err := file.ReadAt(buffer, at)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(buffer[4*i:]))
	}
	return err
}

func product(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}

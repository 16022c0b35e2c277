package vscode

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

// ReadLog replays a mutation log. It reads on past a damaged line, with a
// warning, and passes over a torn last line, which VS Code may still be writing.
// Damage that leaves no turn at all is an error.
func ReadLog(r io.Reader, options wire.Options) (chat.Reading, error) {
	return NewLog(options).Read(r)
}

// Log is the replay of a mutation log, which can go on when the file grows.
type Log struct {
	options wire.Options
	replay  *replay
	place   wire.Place
	// size counts the bytes of the entries, without their images, and sealedBytes those of the sealed requests.
	size, sealedBytes int64
	// converted holds what each request gave when it was last decoded.
	converted map[*node]*convertedRequest
	buffer    []byte
}

type convertedRequest struct {
	conversion
	// size is that of the request's JSON, and changed the last line that had changed it.
	size, changed int
	// sealed means that the request no longer has that JSON; see checkpoint.go.
	sealed bool
}

// maxReplayed bounds the entries of a log, nearly all of which its replay may keep.
const maxReplayed = 768 << 20

// maxRepeated is by how much the replaced turns of a log may be larger than the log.
const maxRepeated = 64 << 20

// NewLog returns a log that has read nothing.
func NewLog(options wire.Options) *Log {
	return &Log{options: options, replay: newReplay(), converted: map[*node]*convertedRequest{}}
}

// CanGoOn is false if what was read ends in the middle of an entry.
func (l *Log) CanGoOn() bool { return !l.place.InRecord }

// Size is roughly how much text the replay keeps, in bytes.
func (l *Log) Size() int64 { return l.size - l.sealedBytes*sealedSaving/100 }

// sealedSaving is about how much less of a request is kept once it is sealed, in percent.
const sealedSaving = 60

// Read applies the next lines of the log, and returns what ReadLog would for all
// of it so far. The turns share their parts with those of earlier readings.
func (l *Log) Read(r io.Reader) (chat.Reading, error) {
	err := l.place.Records(r, &l.replay.warnings, func(line int, record []byte) error {
		return withSlim(record, l.options, func(record []byte) error {
			if l.size += int64(len(record)); l.size > maxReplayed {
				return wire.Stop(maxReplayed>>20, "MiB without images")
			}
			return l.replay.apply(line, record)
		})
	})
	if err != nil {
		return chat.Reading{}, err
	}
	defer func() { l.buffer = nil }()
	for req, line := range l.replay.changed {
		if known := l.converted[req]; known != nil && known.changed != line && known.sealed {
			l.place.InRecord = true
			return chat.Reading{}, errSealed
		}
	}
	return l.reading()
}

func (l *Log) reading() (chat.Reading, error) {
	log, warnings := l.replay, l.replay.warnings.List()
	if !log.began && log.passedOver > 0 && len(warnings) == 0 {
		return chat.Reading{}, errors.New(wire.NotAChat + `: no line has a "kind" or a "type"`)
	}

	b := newBuilder(chat.Reading{Format: chat.FormatLog, Warnings: warnings, Headless: log.headless})
	requests := log.requests()
	if len(requests) == 0 && len(log.lastFull) > 0 {
		requests, b.reading.Emptied = log.lastFull, true
	}
	ended := make([]chat.Time, 0, len(requests))
	b.reading.Turns = slices.Grow(b.reading.Turns, len(requests))
	for _, req := range requests {
		if b.stopped != nil {
			break
		}
		if req == nil {
			continue
		}
		if turn, ok := b.turn(l.convert(req).conversion, log.firstLine[req]); ok {
			turn.Trace.Place = log.places[req]
			b.reading.Turns = append(b.reading.Turns, turn)
			ended = append(ended, log.fragmentEnd(req))
		}
	}
	if warnings := append(b.warnings.List(), warnings...); len(b.reading.Turns)+len(log.dropped) == 0 && len(warnings) > 0 {
		return chat.Reading{}, errors.New(strings.Join(warnings[:min(len(warnings), 2)], "; "))
	}
	chat.Identify(b.reading.Turns)
	for i, end := range ended {
		b.reading.Turns[i].Time = cmp.Or(b.reading.Turns[i].Time, end)
	}
	// Versions of a request share their text in the replay, but each is decoded apart.
	left := l.size + maxRepeated
	for _, dropped := range log.dropped {
		if left -= int64(l.sizeOf(dropped.request)); left < 0 && b.stopped == nil {
			b.stopped = wire.Stop(maxRepeated>>20, "MiB repeated in replaced turns")
			b.warnings.AddFirst(dropped.line, b.stopped)
		}
		if b.stopped != nil {
			break
		}
		if turn, ok := b.turn(l.convert(dropped.request).conversion, dropped.line); ok {
			turn.Trace.Overwritten = dropped.overwritten
			alone := []chat.Turn{turn}
			chat.Identify(alone)
			alone[0].Number, alone[0].Follows = dropped.index+1, string(decoded[wire.Text](dropped.previous.field("requestId")))
			b.reading.Dropped = append(b.reading.Dropped, alone[0])
		}
	}
	root := &node{kind: '{', fields: maps.Clone(log.root.fields)}
	delete(root.fields, requestsKey)
	return b.finish(decoded[header](root)), nil //nolint:nilerr // a limit that stopped the reading is among its warnings
}

// convert decodes a request, unless it is as it was the last time.
func (l *Log) convert(req *node) *convertedRequest {
	known, changed := l.converted[req], l.replay.changed[req]
	if known == nil || known.changed != changed {
		known = &convertedRequest{size: req.size(), changed: changed}
		textfile.Reclaim(known.size)
		text := req.appendJSON(slices.Grow(l.buffer[:0], known.size))
		l.buffer = text
		if known.size >= textfile.Huge && req.is('{') {
			// To go on, or to be saved, the replay would have to keep one more copy of it.
			l.buffer, l.place.InRecord = nil, true
			l.sealRequest(req, known)
		}
		known.conversion = convertRequest(text, l.options)
		textfile.Reclaim(known.size)
		known.turn.Answer = chat.AnswerOf(known.turn.Parts)
		l.converted[req] = known
	}
	return known
}

func (l *Log) sizeOf(req *node) int {
	if known := l.converted[req]; known != nil && known.changed == l.replay.changed[req] {
		return known.size
	}
	return req.size()
}

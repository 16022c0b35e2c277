package vscode

import (
	"errors"
	"io"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// ReadLog replays a mutation log. It reads on past a damaged line, with a
// warning, and passes over a torn last line, which VS Code may still be writing.
// Damage that leaves no turn at all is an error.
func ReadLog(r io.Reader, options wire.Options) (chat.Reading, error) {
	log := newReplay()
	err := wire.Records(r, &log.warnings, func(line int, record []byte) error {
		return log.apply(line, stripImages(record, options.OnImage))
	})
	if err != nil {
		return chat.Reading{}, err
	}
	warnings := log.warnings.List()
	if !log.began && log.passedOver > 0 && len(warnings) == 0 {
		return chat.Reading{}, errors.New(wire.NotAChat + `: no line has a "kind" or a "type"`)
	}

	b := &builder{options: options, reading: chat.Reading{Format: chat.FormatLog, Warnings: warnings}}
	requests := log.requests()
	if len(requests) == 0 && len(log.lastFull) > 0 {
		requests, b.reading.Emptied = log.lastFull, true
	}
	var buffer []byte
	for _, req := range requests {
		buffer = req.appendJSON(buffer[:0])
		if turn, ok := b.turn(buffer, log.firstLine[req]); ok {
			b.reading.Turns = append(b.reading.Turns, turn)
		}
	}
	if len(b.reading.Turns) == 0 && len(warnings) > 0 {
		return chat.Reading{}, errors.New(strings.Join(warnings[:min(len(warnings), 2)], "; "))
	}
	chat.Identify(b.reading.Turns)
	for _, dropped := range log.dropped {
		buffer = dropped.request.appendJSON(buffer[:0])
		if turn, ok := b.turn(buffer, dropped.line); ok {
			alone := []chat.Turn{turn}
			chat.Identify(alone)
			alone[0].Number, alone[0].Follows = dropped.index+1, string(decoded[wire.Text](dropped.previous.field("requestId")))
			b.reading.Dropped = append(b.reading.Dropped, alone[0])
		}
	}
	delete(log.root.fields, requestsKey)
	return b.finish(decoded[header](log.root)), nil
}

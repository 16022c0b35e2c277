package textfile

import "bytes"

// Block is Next for as many whole lines as are at hand, and also returns how many those are.
func (l *Lines) Block() (block []byte, count int, err error) {
	block, _ = l.reader.Peek(l.reader.Buffered()) // what is buffered is there
	if block = block[:bytes.LastIndexByte(block, '\n')+1]; len(block) == 0 {
		block, err = l.Next()
		return block, 1, err
	}
	count = bytes.Count(block, []byte("\n"))
	l.number += count
	_, err = l.reader.Discard(len(block))
	return block, count, err
}

package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnEditChangesOnlyThePiecesAroundIt(t *testing.T) {
	t.Parallel()
	var text []byte
	for random := rand.New(rand.NewPCG(1, 2)); len(text) < 1<<20; {
		text = fmt.Appendf(text, "w%x ", random.Uint32())
	}
	pieces := func(text []byte) (all []string) {
		if err := Split(bytes.NewReader(text), func(piece []byte) error { all = append(all, string(piece)); return nil }); err != nil {
			t.Fatal(err)
		}
		return all
	}
	before, edited := pieces(text), slices.Concat([]byte("start"), text[:500_000], []byte("middle"), text[500_000:], []byte("end"))
	after := pieces(edited)
	whole := strings.Join(after, "")
	fresh := slices.DeleteFunc(after, func(piece string) bool { return slices.Contains(before, piece) })
	if whole != string(edited) || len(strings.Join(fresh, "")) > 5*maxPiece {
		t.Errorf("of %d pieces, %d with %d bytes are new", len(before), len(fresh), len(strings.Join(fresh, "")))
	}
}

func TestAPackIsReadOnlyWholeAndWithItsKey(t *testing.T) {
	t.Parallel()
	keys, others := Keys{must(NewKey("one", 2))}, Keys{must(NewKey("other", 2))}
	write := func(format int) (string, []byte) {
		var stored bytes.Buffer
		writer := must(NewWriter(&stored, keys))
		writer.Contents.Format = format
		err := writer.AddPiece(Piece{ID: "p", Length: 5}, bytes.NewReader(Compress([]byte("hello"))))
		name, size, closeErr := writer.Close(7)
		if err = errors.Join(err, closeErr); err != nil || size != int64(stored.Len()) || !IsName(name) || NumberOf(name) != 7 {
			t.Fatal(name, size, err)
		}
		return name, stored.Bytes()
	}
	open := func(name string, stored []byte, keys Keys) (*Reader, error) {
		return Open(name, io.NewSectionReader(bytes.NewReader(stored), 0, int64(len(stored))), keys)
	}
	name, stored := write(Format)
	reader := must(open(name, stored, append(others, must(Unlock(keys[0].Name(), keys[0].Locked, "one")))))
	err := must(reader.Decrypt()).Read(reader.Contents.Pieces[0], func(text io.Reader) error {
		if got := string(must(io.ReadAll(text))); got != "hello" {
			t.Errorf("the piece is %q", got)
		}
		return nil
	})
	laterName, later := write(Format + 1)
	errOf := func(_ any, err error) error { return err }
	for _, c := range [][2]error{
		{err, nil}, {errOf(open(name, stored[:len(stored)-1], keys)), ErrDamaged}, {errOf(open(name, stored, others)), ErrLocked},
		{errOf(open(laterName, later, keys)), ErrNewer}, {errOf(Unlock(keys[0].Name(), keys[0].Locked, "other")), ErrPassphrase},
		{errOf(Unlock(keys[0].Name(), keys[0].Locked[1:], "one")), ErrDamaged},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}

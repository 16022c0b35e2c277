package contain

import (
	"errors"
	"io"
	"testing"
)

func first(items []error) error { return items[0] }

func TestPanicNamesTheFunctionAtFault(t *testing.T) {
	t.Parallel()
	if err := Panic(func() error { return first([]error{io.EOF}) }); !errors.Is(err, io.EOF) {
		t.Errorf("a plain error became %v", err)
	}
	err := Panic(func() error { return first(nil) })
	if caught, ok := errors.AsType[*PanicError](err); !ok || caught.Function != "contain.first" {
		t.Errorf("got %v", err)
	}
}

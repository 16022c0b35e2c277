package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"cce/engine/reply"
	"cce/engine/textfile"
)

// canAsk reports whether there is a person to answer a question.
func (a *app) canAsk() bool { return !a.JSON && a.errs.terminal && term.IsTerminal(int(os.Stdin.Fd())) }

// confirm asks a question whose answer is no, unless the user types yes before ctx ends.
func (a *app) confirm(ctx context.Context, question string) bool {
	a.errs.text(question + " [y/N] ")
	if errors.Join(a.out.flush(), a.errs.flush()) != nil {
		return false
	}
	word, err := await(ctx, func() (word string, err error) {
		_, _ = fmt.Scanln(&word) // an empty line or the end of input leaves it empty, which is no
		return strings.ToLower(word), nil
	})
	return err == nil && (word == "y" || word == "yes")
}

// await gives up on a read of the terminal when ctx ends, since that cannot be interrupted.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", reply.Errorf(reply.Cancelled, "Nothing was saved.")
	}
}

// stdinText reads what is piped in. With a terminal there, nothing is.
func stdinText() (string, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return "", nil
	}
	return readStdin()
}

// typedText asks for a text, and reads it up to the end of input or of ctx.
func (a *app) typedText(ctx context.Context, request string) (string, error) {
	a.errs.line("%s", request)
	if err := a.errs.flush(); err != nil {
		return "", err
	}
	return await(ctx, readStdin)
}

func readStdin() (string, error) {
	text, err := io.ReadAll(textfile.Decode(io.LimitReader(os.Stdin, maxStdin+1)))
	if len(text) > maxStdin {
		return "", reply.Errorf(reply.BadRequest, "The input is larger than the limit of %d MiB.", maxStdin>>20)
	}
	return string(text), err
}

const maxStdin = 64 << 20

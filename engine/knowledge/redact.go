package knowledge

import (
	"context"
	"errors"
	"path"
	"strings"

	"cce/engine/chat"
	"cce/engine/redact"
)

// Redact takes secrets out of the cards, their files' names and their history, and has redactFiles run with the
// knowledge's writers kept out. Then it drops what was worked out from the turns, and publishes the rest anew.
func (b *Base) Redact(ctx context.Context, redactor *redact.Redactor, redactFiles func() error) error {
	err := b.lock.Do(ctx, func() error {
		return errors.Join(b.redactCards(ctx, redactor), redactFiles(), b.journal.ModelCache().Remove(""))
	})
	b.Learnings.forgetLessons()
	b.Refresh(ctx, nil) // the next sync reports what goes wrong in it
	return err
}

func (b *Base) redactCards(ctx context.Context, redactor *redact.Redactor) error {
	if !b.dir.Has("") {
		return nil
	}
	if _, err := b.files.renameRedacted(redactor); err != nil {
		return err
	}
	// A file that is too damaged to track is named by verify, and is still redacted as it is.
	if t, unreadable := b.publisher.track(ctx); unreadable == nil {
		return t.settle(ctx)
	}
	return nil
}

// renameRedacted renames the files that are named after a secret in their titles.
func (s *cardFiles) renameRedacted(redactor *redact.Redactor) (renamed bool, err error) {
	set, err := s.load()
	for _, c := range set.all {
		title := redactor.Text(c.Title)
		if title != c.Title && !strings.HasPrefix(path.Base(c.name), chat.Slug(title, "card", notInSlug)+"-"+chat.FileName(c.ID)) {
			c.Title, renamed = title, true
			err = errors.Join(err, s.dir.Rename(c.name, path.Join(path.Dir(c.name), path.Base(s.freeName(c)))))
		}
	}
	return renamed, err
}

// redactHeads replaces the versions that hold a redacted secret, such as those from a machine that has yet to hear of it.
func (t *tracker) redactHeads(ctx context.Context) error {
	redactor, err := t.dir.Redactor()
	if err != nil || redactor == nil {
		return err
	}
	renamed, err := t.files.renameRedacted(redactor)
	if renamed && err == nil {
		err = t.record(ctx)
	}
	if err != nil {
		return err
	}
	t.log.Rewrite(func(name, text string) string {
		switch kind, _, _ := strings.Cut(name, "/"); kind {
		case cardEntry:
			return redactor.Markdown(text)
		case learningEntry:
			clean, _ := redactor.JSON([]byte(text))
			return string(clean)
		}
		return redactor.Text(text)
	})
	return nil
}

package chat

import "slices"

// Equal reports whether two turns are the same in every field. It is quick where they share their text and parts.
func (t *Turn) Equal(u *Turn) bool {
	return t.ID == u.ID && t.Number == u.Number && t.Follows == u.Follows && t.Time == u.Time && t.Trace == u.Trace &&
		t.State == u.State && t.Error == u.Error && t.Model == u.Model && t.Mode == u.Mode && t.Branch == u.Branch &&
		t.DurationMS == u.DurationMS && t.Superseded == u.Superseded && t.Bookmarked == u.Bookmarked && t.Note == u.Note &&
		t.Prompt == u.Prompt && t.Answer == u.Answer && t.Usage.equal(u.Usage) && t.Billing.equal(u.Billing) &&
		slices.Equal(t.Aliases, u.Aliases) && slices.Equal(t.Attachments, u.Attachments) && slices.Equal(t.Labels, u.Labels) &&
		slices.Equal(t.Tags, u.Tags) && slices.Equal(t.Given, u.Given) && slices.Equal(t.Removed, u.Removed) &&
		slices.Equal(t.Cites, u.Cites) && equalParts(t.Parts, u.Parts)
}

// Equal reports whether two parts are the same in every field.
func (p *Part) Equal(q *Part) bool {
	return p.Type == q.Type && p.Kind == q.Kind && p.Title == q.Title && p.Text == q.Text && p.ID == q.ID && p.Name == q.Name &&
		p.Input == q.Input && p.Output == q.Output && p.Command == q.Command && p.OutputFile == q.OutputFile && p.Outcome == q.Outcome &&
		p.Started == q.Started && p.DurationMS == q.DurationMS && p.Hidden == q.Hidden && p.Child == q.Child && p.Task == q.Task &&
		p.Path == q.Path && equalKnown(p.ExitCode, q.ExitCode) && slices.Equal(p.Images, q.Images) && slices.Equal(p.Todos, q.Todos) &&
		slices.Equal(p.Changes, q.Changes) && slices.Equal(p.Ranges, q.Ranges) && equalParts(p.Parts, q.Parts)
}

func equalParts(a, b []Part) bool {
	if len(a) != len(b) {
		return false
	}
	for i := 0; i < len(a) && &a[i] != &b[i]; i++ {
		if !a[i].Equal(&b[i]) {
			return false
		}
	}
	return true
}

func (u Usage) equal(v Usage) bool {
	return equalKnown(u.InputTokens, v.InputTokens) && equalKnown(u.OutputTokens, v.OutputTokens) &&
		equalKnown(u.CachedTokens, v.CachedTokens) && equalKnown(u.CacheWriteTokens, v.CacheWriteTokens) &&
		equalKnown(u.Credits, v.Credits) && equalKnown(u.Dollars, v.Dollars) && u.AtLeast == v.AtLeast
}

func (b Billing) equal(c Billing) bool {
	return b.Later == c.Later && b.Running == c.Running && slices.EqualFunc(b.Shares, c.Shares, func(x, y Share) bool {
		return x.Model == y.Model && x.Above == y.Above && x.HourWrites == y.HourWrites && x.Usage.equal(y.Usage)
	})
}

func equalKnown[N comparable](a, b *N) bool { return a == b || (a != nil && b != nil && *a == *b) }

// hasAnswer reports whether the turn's answer is that of its parts, without joining them.
func (t *Turn) hasAnswer() bool {
	rest, between := t.Answer, ""
	for i := range t.Parts {
		if t.Parts[i].Type != TextPart {
			continue
		}
		for _, piece := range [...]string{between, t.Parts[i].Text} {
			if len(rest) < len(piece) || rest[:len(piece)] != piece {
				return false
			}
			rest, between = rest[len(piece):], answerBreak
		}
	}
	return rest == ""
}

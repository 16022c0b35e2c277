package versions

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/result"
	"cce/engine/source"
)

// Why a version is not exact.
const (
	doubtReplayed = "it was worked out from edits, and would lack any change made by hand or by a command between them"
	doubtUndone   = "it was worked out backwards from a later text, and has any change made by hand or by a command since"
	doubtRead     = "it is what the agent read before it replaced the file, which may be only a part, or differ in its line ends"
	doubtShell    = "a command wrote it, and the shell may have changed it or the command have failed"
	doubtPrivate  = "private text was removed from it"
	doubtMasked   = "it comes from an export, in which secrets may be masked"
	doubtLineEnds = "the file had CRLF line ends, which some agents record as LF"
)

// chain follows a file through its edits. A text that was worked out is proven once the
// edits that follow it lead to one that was recorded, or to the file as it now is.
type chain struct {
	versions []result.Version
	// broken means that the last version is not the text that the next edit starts from.
	broken bool
	// unproven counts the last versions, which were worked out from the one before them.
	unproven int
	unknown  int
	// pending holds the last edits, if no text is known after them, and read what was read since the last edit.
	pending []pendingEdit
	read    string
}

type pendingEdit struct {
	place   catalog.Place
	changes []chat.Change
}

// addTurn adds what is known of a turn's edits. Recorded holds the texts of its whole session.
func (c *chain) addTurn(place catalog.Place, steps []step, recorded []chat.FileText) {
	ofTurn := slices.DeleteFunc(slices.Clone(recorded), func(text chat.FileText) bool {
		return text.TurnID == "" || (text.TurnID != place.Turn.RequestID() && !slices.Contains(place.Turn.Aliases, text.TurnID))
	})
	for _, text := range ofTurn {
		c.add(place, text)
	}
	if slices.ContainsFunc(ofTurn, func(text chat.FileText) bool { return text.After }) {
		return
	}
	for _, edit := range steps {
		if edit.Kind == chat.KindRead {
			c.read = cmp.Or(textRead(edit.Output), c.read)
			continue
		}
		var before, after *chat.FileText
		for i, text := range recorded {
			if text.CallID == edit.ID && text.CallID != "" && text.After {
				after = &recorded[i]
			} else if text.CallID == edit.ID && text.CallID != "" {
				before = &recorded[i]
			}
		}
		c.addEdit(place, edit, before, after)
	}
}

func (c *chain) addEdit(place catalog.Place, edit step, before, after *chat.FileText) {
	changes := edit.Replacements()
	whole := edit.Kind == chat.KindCreate && (edit.shell || (len(edit.Changes) == 1 && changes[0].Old == ""))
	if before != nil {
		c.add(place, *before)
	} else if whole || after != nil || edit.Kind == chat.KindDelete {
		c.addRead(place)
	}
	c.read = ""
	switch {
	case after != nil:
		c.add(place, *after)
	case edit.Kind == chat.KindDelete:
		c.broken, c.pending = true, nil
	case whole && !edit.shell:
		c.add(place, chat.FileText{After: true, Text: changes[0].New})
	case whole && edit.literal:
		c.add(place, chat.FileText{After: true, Text: edit.Text})
	case whole:
		c.addDoubted(place, chat.FileText{After: true, Text: edit.Text}, doubtShell)
	case edit.shell && len(c.versions) > 0 && !c.broken:
		c.add(place, chat.FileText{After: true, Text: c.versions[len(c.versions)-1].Text + edit.Text, Unconfirmed: true})
	case len(changes) == 0 && edit.Kind != "":
	default:
		text, applies := c.applied(changes)
		if !applies {
			c.broken, c.unknown, c.pending = true, c.unknown+1, append(c.pending, pendingEdit{place, changes})
			return
		}
		c.add(place, chat.FileText{After: true, Text: text, Unconfirmed: before == nil})
	}
}

// addRead adds what the agent last read, unless the last version has it.
func (c *chain) addRead(place catalog.Place) {
	plain := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	if c.read != "" && (len(c.versions) == 0 || !strings.Contains(plain(c.versions[len(c.versions)-1].Text), plain(c.read))) {
		c.addDoubted(place, chat.FileText{Text: c.read}, doubtRead)
	}
}

// addDoubted adds a text that does not follow from the one before, and so proves nothing of it.
func (c *chain) addDoubted(place catalog.Place, text chat.FileText, doubt string) {
	c.endRun(false)
	text.Unconfirmed = true
	if c.add(place, text); c.unproven > 0 && c.versions[len(c.versions)-1].Doubt == doubtReplayed {
		c.versions[len(c.versions)-1].Doubt = doubt
	}
}

// undoPending works out the texts around the pending edits, as far back as they fit a text that the file had later.
// That text is itself added only if withLater is set.
func (c *chain) undoPending(later string, withLater bool) {
	var found []result.Version
	text, first := later, len(c.pending)
	for i, edit := range slices.Backward(c.pending) {
		earlier, fits := undone(text, edit.changes)
		if !fits {
			break
		}
		if withLater || len(c.pending) > first {
			found = append(found, versionOf(edit.place, chat.FileText{After: true, Text: text}, doubtUndone))
		}
		text, first = earlier, i
	}
	if first == len(c.pending) {
		return
	}
	if len(c.versions) == 0 || c.versions[len(c.versions)-1].Text != text {
		found = append(found, versionOf(c.pending[first].place, chat.FileText{Text: text}, doubtUndone))
	}
	c.endRun(false)
	slices.Reverse(found)
	c.versions, c.unknown = append(c.versions, found...), c.unknown-(len(c.pending)-first)
}

// applied returns the last version with some changes, if each has just one place in it.
func (c *chain) applied(changes []chat.Change) (text string, applies bool) {
	if len(c.versions) == 0 || c.broken || len(changes) == 0 {
		return "", false
	}
	text = c.versions[len(c.versions)-1].Text
	for _, change := range changes {
		if change.Old == "" || strings.Count(text, change.Old) != 1 {
			return "", false
		}
		text = strings.Replace(text, change.Old, change.New, 1)
	}
	return text, true
}

func versionOf(place catalog.Place, text chat.FileText, doubt string) result.Version {
	switch {
	case strings.Contains(text.Text, private.Placeholder):
		doubt = doubtPrivate
	case source.Describe(place.Session.Format).Masked:
		doubt = doubtMasked
	case text.Unconfirmed:
		doubt = doubtReplayed
	}
	return result.Version{TurnRef: result.RefOf(place.Session, place.Turn), After: text.After, Text: text.Text, Doubt: doubt}
}

// add adds a text, unless it is the last one again.
func (c *chain) add(place catalog.Place, text chat.FileText) {
	if !text.After {
		c.undoPending(text.Text, false)
	}
	c.pending, c.read = nil, ""
	last := len(c.versions) - 1
	repeats := last >= 0 && c.versions[last].Text == text.Text
	if !text.Unconfirmed {
		c.endRun(repeats)
	} else if !repeats {
		c.unproven++
	}
	if c.broken = false; !repeats {
		c.versions = append(c.versions, versionOf(place, text, ""))
	}
}

// endRun ends a run of texts that were worked out, which the text that follows has proven or not.
func (c *chain) endRun(proven bool) {
	for i := len(c.versions) - c.unproven; proven && !c.broken && i < len(c.versions); i++ {
		if slices.Contains([]string{doubtReplayed, doubtShell}, c.versions[i].Doubt) {
			c.versions[i].Doubt = ""
		}
	}
	c.unproven = 0
}

// finish compares the versions with the file as it now is, if that is known, and names them.
func (c *chain) finish(onDisk *string) {
	c.endRun(onDisk != nil && len(c.versions) > 0 && c.versions[len(c.versions)-1].Text == *onDisk)
	if onDisk != nil {
		c.undoPending(*onDisk, true)
	}
	used, hasCRLF := map[string]int{}, onDisk != nil && strings.Contains(*onDisk, "\r\n")
	for i := range c.versions {
		v := &c.versions[i]
		name := fmt.Sprint(v.SessionID, "\x00", v.TurnID, "\x00", v.Text)
		sum := sha256.Sum256(fmt.Append(nil, used[name], name))
		used[name]++
		v.ID, v.Current = fmt.Sprintf("%x", sum[:5]), onDisk != nil && v.Text == *onDisk
		if v.Current && v.Doubt != doubtUndone {
			v.Doubt = ""
		} else if hasCRLF && onlyLF(v.Text) {
			v.Doubt = cmp.Or(v.Doubt, doubtLineEnds)
		}
		v.Exact, v.Lines = v.Doubt == "", strings.Count(v.Text, "\n")+cmp.Compare(len(v.Text), strings.LastIndexByte(v.Text, '\n')+1)
	}
}

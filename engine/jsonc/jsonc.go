// Package jsonc edits JSON files that people keep by hand. Comments, order and
// layout stay as they are outside the values that change.
package jsonc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"cce/engine/textfile"
)

// Merge applies patch to the object in text as RFC 7386 does: objects merge, null
// removes a member, and any other value replaces one. Names match in any letter
// case. An object that a removal leaves empty goes too. Blank text is an empty object.
func Merge[P any](text []byte, patch P) ([]byte, error) {
	encoded, err := json.Marshal(patch, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	changes, err := hujson.Parse(encoded)
	if err != nil {
		return nil, err
	}
	if err := textfile.CheckTyped(text); err != nil {
		return nil, err
	}
	e := editor{newline: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	if hujson.Extra(slices.Concat(text, []byte("\n"))).IsValid() {
		text = bytes.TrimLeft(slices.Concat(bytes.TrimSpace(text), []byte(e.newline+"{}"+e.newline)), "\r\n")
	}
	// A line comment has to be ended, even at the end of the file.
	document, err := hujson.Parse(slices.Concat(text, []byte("\n")))
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	root, isObject := document.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("it holds no JSON object")
	}
	e.step = "  "
	if len(root.Members) > 0 {
		e.step = cmp.Or(indentOf(root.Members[0].Name.BeforeExtra), e.step)
	}
	document.Value = e.merged(root, changes.Value, "")
	return bytes.TrimSuffix(document.Pack(), []byte("\n")), nil
}

// editor holds a file's own line end, and its step of indentation.
type editor struct{ newline, step string }

func indentOf(before hujson.Extra) string {
	if last := before[bytes.LastIndexByte(before, '\n')+1:]; len(last) < len(before) && len(bytes.TrimSpace(last)) == 0 {
		return string(last)
	}
	return ""
}

// merged returns what old, which may be nil, becomes. Indent is that of its line.
func (e editor) merged(old, patch hujson.ValueTrimmed, indent string) hujson.ValueTrimmed {
	switch patch := patch.(type) {
	case *hujson.Object:
		object, _ := old.(*hujson.Object)
		object = cmp.Or(object, &hujson.Object{})
		for _, change := range patch.Members {
			e.set(object, change, indent)
		}
		return object
	case *hujson.Array:
		array, _ := old.(*hujson.Array)
		return e.replaced(cmp.Or(array, &hujson.Array{}), patch, indent)
	}
	return patch
}

func (e editor) set(object *hujson.Object, change hujson.ObjectMember, indent string) {
	at := slices.IndexFunc(object.Members, func(member hujson.ObjectMember) bool {
		return strings.EqualFold(plain(member.Name), plain(change.Name))
	})
	var old hujson.ValueTrimmed
	if at >= 0 {
		old = object.Members[at].Value.Value
	}
	wasEmpty := isEmpty(old)
	value := e.merged(old, change.Value.Value, indent+e.step)
	switch gone := value.Kind() == 'n' || (isEmpty(value) && !wasEmpty); {
	case at >= 0 && gone:
		remove(object, at)
	case at >= 0:
		object.Members[at].Value.Value = value
	case !gone:
		member := hujson.ObjectMember{Name: change.Name, Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value}}
		// A comment after the last member stays on its line, ahead of the new one.
		comments := bytes.TrimRight(object.AfterExtra, " \t\r\n")
		member.Name.BeforeExtra = slices.Concat(comments, []byte(e.newline+indent+e.step))
		object.AfterExtra = hujson.Extra(e.newline + indent)
		if last := len(object.Members) - 1; last >= 0 && object.Members[last].Value.AfterExtra != nil {
			member.Value.AfterExtra = hujson.Extra{} // the file's trailing comma
		}
		object.Members = append(object.Members, member)
	}
}

// isEmpty is true of an object with no member and no comment.
func isEmpty(value hujson.ValueTrimmed) bool {
	object, ok := value.(*hujson.Object)
	return ok && len(object.Members) == 0 && object.AfterExtra.IsStandard()
}

// remove hands the comments before a member on to what follows it.
func remove(object *hujson.Object, at int) {
	following := &object.AfterExtra
	if at+1 < len(object.Members) {
		following = &object.Members[at+1].Name.BeforeExtra
	} else if at > 0 && object.Members[at].Value.AfterExtra != nil && object.Members[at-1].Value.AfterExtra == nil {
		object.Members[at-1].Value.AfterExtra = hujson.Extra{} // the file's trailing comma
	}
	*following = after(object.Members[at].Name.BeforeExtra, *following)
	object.Members = slices.Delete(object.Members, at, at+1)
	if len(object.Members) == 0 && object.AfterExtra.IsStandard() {
		object.AfterExtra = nil
	}
}

// after puts the comments of one stretch of white space in front of another.
func after(first, second hujson.Extra) hujson.Extra {
	if first.IsStandard() {
		return second
	}
	if !bytes.HasPrefix(bytes.TrimLeft(second, " \t\r"), []byte("\n")) {
		return slices.Concat(first, second)
	}
	return slices.Concat(bytes.TrimRight(first, " \t\r\n"), second)
}

// replaced gives array the elements of patch. One that it already has keeps its layout and comments.
func (e editor) replaced(array, patch *hujson.Array, indent string) *hujson.Array {
	if plain(hujson.Value{Value: array}) == plain(hujson.Value{Value: patch}) {
		return array
	}
	next := &hujson.Array{}
	for _, wanted := range patch.Elements {
		if at := slices.IndexFunc(array.Elements, func(old hujson.Value) bool { return plain(old) == plain(wanted) }); at >= 0 {
			wanted = array.Elements[at]
			array.Elements = slices.Delete(array.Elements, at, at+1)
		} else {
			wanted = hujson.Value{BeforeExtra: hujson.Extra(e.newline + indent + e.step), Value: e.merged(nil, wanted.Value, indent+e.step)}
		}
		next.Elements, next.AfterExtra = append(next.Elements, wanted), hujson.Extra(e.newline+indent)
	}
	next.AfterExtra = after(array.AfterExtra, next.AfterExtra)
	for _, dropped := range slices.Backward(array.Elements) {
		next.AfterExtra = after(dropped.BeforeExtra, next.AfterExtra)
	}
	return next
}

// plain spells a value so that equal ones compare equal.
func plain(value hujson.Value) string {
	value = value.Clone()
	value.Minimize()
	text := jsontext.Value(value.Pack())
	if canonical := text.Clone(); canonical.Canonicalize() == nil {
		return string(canonical)
	}
	return string(text)
}

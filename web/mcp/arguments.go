package mcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/reply"
)

// object is a JSON object whose values have yet to be looked at.
type object map[string]jsontext.Value

func parseObject(raw []byte) (object, error) {
	var members object
	if len(bytes.TrimSpace(raw)) == 0 {
		return members, nil
	}
	err := json.Unmarshal(raw, &members, jsontext.AllowInvalidUTF8(true))
	// Some models fill every field that they have no use for with null.
	maps.DeleteFunc(members, func(_ string, value jsontext.Value) bool { return value.Kind() == 'n' })
	return members, err
}

// remove deletes and returns a member, which has to be a string if it is there.
func (o object) remove(name string) (text string, err error) {
	if value, ok := o[name]; ok && json.Unmarshal(value, &text) != nil {
		err = fmt.Errorf("%s must be a string", name)
	}
	delete(o, name)
	return text, err
}

// request is a call's arguments, taken apart.
type request struct {
	action  action
	params  jsontext.Value
	traceID string
}

// parse checks arguments against the schema of their action. Even with an error, it returns any trace id.
func (t tool) parse(arguments []byte) (r request, err error) {
	params, err := parseObject(arguments)
	if err != nil {
		return r, t.mismatch(t.usage(), errors.New("they are not a JSON object"))
	}
	r.action = t.actions[0]
	var problems [4]error
	r.traceID, problems[0] = params.remove(traceKey)
	usage := t.usage()
	if !t.flat() {
		outer := params
		if params, err = parseObject(outer["params"]); err != nil {
			problems[1] = errors.New("params must be an object")
		}
		inner, err := params.remove(traceKey)
		r.traceID, problems[2] = cmp.Or(r.traceID, inner), err
		if r.action, problems[3] = t.chosen(outer); problems[3] == nil {
			usage = t.name + "'s action takes params " + r.action.usage()
		}
	}
	if err = cmp.Or(problems[:]...); err == nil {
		r.params, err = r.action.check(params)
	}
	if err != nil {
		return r, t.mismatch(usage, err)
	}
	return r, nil
}

func (t tool) chosen(outer object) (action, error) {
	name, err := outer.remove("action")
	delete(outer, "params")
	switch at := slices.IndexFunc(t.actions, func(a action) bool { return a.name == name }); {
	case err != nil:
		return action{}, err
	case at < 0:
		return action{}, fmt.Errorf("there is no action %q", name)
	case len(outer) > 0:
		return action{}, fmt.Errorf("%s cannot stand beside action; parameters go in params",
			strings.Join(slices.Sorted(maps.Keys(outer)), ", "))
	default:
		return t.actions[at], nil
	}
}

func (a action) check(params object) (jsontext.Value, error) {
	raw, err := json.Marshal(params, jsontext.AllowInvalidUTF8(true))
	var instance any
	if err == nil {
		err = json.Unmarshal(raw, &instance)
	}
	if err == nil {
		err = a.schema.Validate(instance)
	}
	return raw, err
}

var schemaWords = strings.NewReplacer("validating root: ", "", "validating /properties/", "",
	"validating ", "", "/1 is ", " is ", ".000000", "")

func (tool) mismatch(usage string, cause error) error {
	const maxCause = 400
	return reply.Errorf(reply.BadRequest, "The arguments do not fit: %s. %s.",
		chat.Excerpt(schemaWords.Replace(cause.Error()), maxCause), usage)
}

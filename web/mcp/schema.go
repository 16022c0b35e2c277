package mcp

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"cce/engine/reply"
)

const traceKey = "_trace_id"

// tool is one of the ck3_ tools. One that has a single action, with no name, takes its parameters directly.
type tool struct {
	name, title, description string
	actions                  []action
}

// action is one thing that a tool does.
type action struct {
	name, description string
	writes            bool
	schema            *jsonschema.Resolved
	run               func(context.Context, *call, jsontext.Value) (reply.Outcome, error)
}

// reads makes an action of a function. Its schema comes from the fields of P: those
// without omitempty are required, and the tags enum, min and max narrow them.
func reads[P any, T reply.Outcome](name, description string, run func(context.Context, *call, P) (T, error)) action {
	return action{name: name, description: description, schema: schemaOf[P](),
		run: func(ctx context.Context, c *call, raw jsontext.Value) (reply.Outcome, error) {
			var params P
			if err := json.Unmarshal(raw, &params); err != nil {
				return nil, reply.Errorf(reply.BadRequest, "The parameters cannot be read: %w.", err)
			}
			return run(ctx, c, params)
		}}
}

// writes is reads for an action that changes something.
func writes[P any, T reply.Outcome](name, description string, run func(context.Context, *call, P) (T, error)) action {
	a := reads(name, description, run)
	a.writes = true
	return a
}

// schemaOf panics on a type that has no schema, which is a fault of the source.
func schemaOf[P any]() *jsonschema.Resolved {
	schema, err := jsonschema.For[P](nil)
	if err != nil {
		panic(err)
	}
	narrow(schema, reflect.TypeFor[P]())
	resolved, err := schema.Resolve(nil)
	if err != nil {
		panic(err)
	}
	return resolved
}

func narrow(schema *jsonschema.Schema, of reflect.Type) {
	// Several models refuse a list of types, and null would mean no more than leaving the field out.
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	if of.Kind() == reflect.Slice {
		narrow(schema.Items, of.Elem())
	}
	if of.Kind() != reflect.Struct {
		return
	}
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		narrow(property, field.Type)
		for value := range strings.FieldsSeq(field.Tag.Get("enum")) {
			property.Enum = append(property.Enum, value)
		}
		if least, err := strconv.ParseFloat(field.Tag.Get("min"), 64); err == nil {
			property.Minimum = &least
		}
		if most, err := strconv.Atoi(field.Tag.Get("max")); err == nil && property.Type == "array" {
			property.MaxItems = &most
		} else if err == nil {
			property.Maximum = new(float64(most))
		}
	}
}

func (t tool) flat() bool { return t.actions[0].name == "" }

func (t tool) readOnly() bool {
	return !slices.ContainsFunc(t.actions, func(a action) bool { return a.writes })
}

// usage spells an action's parameters, those that may be left out with a question mark.
func (a action) usage() string {
	schema := a.schema.Schema()
	names := slices.Clone(schema.PropertyOrder)
	for i, name := range names {
		if !slices.Contains(schema.Required, name) {
			names[i] += "?"
		}
		if property := schema.Properties[name]; property.Enum != nil {
			names[i] += ": " + strings.ReplaceAll(strings.Trim(fmt.Sprint(property.Enum), "[]"), " ", "|")
		} else if property.Type != "string" {
			names[i] += ": " + property.Type
		}
	}
	return strings.TrimSpace(a.name + " {" + strings.Join(names, ", ") + "}")
}

func (t tool) usage() string {
	if t.flat() {
		return t.name + " takes " + t.actions[0].usage()
	}
	usages := make([]string, len(t.actions))
	for i, a := range t.actions {
		usages[i] = a.usage()
	}
	return t.name + " takes {action, params}, with one of: " + strings.Join(usages, "; ")
}

func (t tool) fullDescription() string {
	lines := []string{t.description}
	for _, a := range t.actions {
		if !t.flat() {
			lines = append(lines, "- "+a.usage()+": "+a.description)
		}
	}
	return strings.Join(lines, "\n")
}

// published returns the tool's input schema. The choice between actions lies below
// params, since model APIs refuse one at the top.
func (t tool) published() *jsonschema.Schema {
	withTrace := func(schema *jsonschema.Schema) *jsonschema.Schema {
		schema = schema.CloneSchemas()
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		schema.Properties[traceKey] = &jsonschema.Schema{Type: "string"}
		return schema
	}
	if t.flat() {
		return withTrace(t.actions[0].schema.Schema())
	}
	names := &jsonschema.Schema{Type: "string"}
	params := &jsonschema.Schema{Type: "object", Description: "The parameters of the action: the choice with its name as title."}
	for _, a := range t.actions {
		choice := withTrace(a.schema.Schema())
		choice.Title, names.Enum, params.AnyOf = a.name, append(names.Enum, a.name), append(params.AnyOf, choice)
	}
	return withTrace(&jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{"action": names, "params": params},
		PropertyOrder: []string{"action", "params"},
		Required:      []string{"action"}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	})
}

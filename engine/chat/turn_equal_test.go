package chat

import (
	"reflect"
	"testing"
)

// eachChange calls visit once for each plain value that v can hold, with only that one set, and then only its list or pointer.
func eachChange(t *testing.T, v reflect.Value, name string, depth int, visit func(name string)) {
	t.Helper()
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			eachChange(t, v.Field(i), name+"."+v.Type().Field(i).Name, depth, visit)
		}
		return
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		if visit(name); depth > 0 {
			eachChange(t, v.Index(0), name+"[0]", depth-1, visit)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		visit(name)
		eachChange(t, v.Elem(), name, depth, visit)
	case reflect.String:
		v.SetString("x")
		visit(name)
	case reflect.Bool:
		v.SetBool(true)
		visit(name)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
		visit(name)
	}
	v.SetZero()
}

func deepCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	switch {
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			copied.Field(i).Set(deepCopy(v.Field(i)))
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			copied.Set(reflect.Append(copied, deepCopy(v.Index(i))))
		}
	case v.Kind() == reflect.Pointer && !v.IsNil():
		copied.Set(deepCopy(v.Elem()).Addr())
	default:
		copied.Set(v)
	}
	return copied
}

func TestTurnsDifferByAnyField(t *testing.T) {
	t.Parallel()
	var turn Turn
	variants, names := []*Turn{{}}, []string{"nothing"}
	eachChange(t, reflect.ValueOf(&turn).Elem(), "Turn", 3, func(name string) {
		copied := deepCopy(reflect.ValueOf(turn)).Interface().(Turn)
		if !turn.Equal(&copied) {
			t.Errorf("with %s set, a turn differs from its copy", name)
		}
		for i, other := range variants {
			if turn.Equal(other) {
				t.Errorf("setting %s is the same as setting %s", name, names[i])
			}
		}
		variants, names = append(variants, &copied), append(names, name)
	})
}

func TestLinkMendsAnyOtherAnswer(t *testing.T) {
	t.Parallel()
	parts := []Part{{Type: TextPart}, {Type: ToolPart, Text: "no"}, {Type: TextPart, Text: "a"}, {Type: TextPart, Text: "b"}}
	for _, answer := range []string{"", "a\n\nb", "\n\na\n\nb", "\n\na\n\nbc", "\n\na"} {
		turns := []Turn{{Parts: parts, Answer: answer}}
		if Link(turns); turns[0].Answer != "\n\na\n\nb" {
			t.Errorf("%q became %q", answer, turns[0].Answer)
		}
	}
}

// Package exact encodes plain Go values so that they come back deeply equal, for the same program to read.
// JSON would lose the fields that are tagged out and any invalid UTF-8, and gob a pointer to zero.
package exact

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
)

// Encode fails for a value with an unexported field, an interface, a function or a channel.
func Encode(value any) ([]byte, error) {
	var e encoder
	e.value(reflect.ValueOf(value))
	return e.data, e.err
}

type encoder struct {
	data []byte
	err  error
}

func (e *encoder) number(n int64) { e.data = binary.AppendVarint(e.data, n) }

// value writes 0 for a zero value of any kind, and else a number that is not, followed by the parts.
func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.IsZero():
		e.number(0)
	case !v.CanInterface():
		e.err = fmt.Errorf("cannot encode an unexported %s", v.Type())
	case kind == reflect.Bool:
		e.number(1)
	case v.CanInt():
		e.number(v.Int())
	case v.CanUint():
		e.number(int64(v.Uint())) //nolint:gosec // only the bits count
	case v.CanFloat():
		e.number(int64(math.Float64bits(v.Float()))) //nolint:gosec // only the bits count
	case kind == reflect.String:
		e.number(int64(v.Len()))
		e.data = append(e.data, v.String()...)
	case kind == reflect.Pointer:
		e.number(1)
		e.value(v.Elem())
	case kind == reflect.Struct:
		e.number(1)
		for i := range v.NumField() {
			e.value(v.Field(i))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		e.number(int64(v.Len()) + 1)
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	case kind == reflect.Map:
		e.number(int64(v.Len()) + 1)
		for key, item := range v.Seq2() {
			e.value(key)
			e.value(item)
		}
	default:
		e.err = fmt.Errorf("cannot encode a %s", v.Type())
	}
}

var errMalformed = errors.New("the data is not an encoded value of this type")

// Decode fills a zero value from what Encode made of one of its type.
func Decode[T any](data []byte, into *T) error {
	d := decoder{data: data}
	if d.value(reflect.ValueOf(into).Elem()); d.failed || len(d.data) > 0 {
		return errMalformed
	}
	return nil
}

type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) value(v reflect.Value) {
	n, size := binary.Varint(d.data)
	if d.failed = d.failed || size <= 0; d.failed {
		return
	}
	d.data = d.data[size:]
	switch kind, left := v.Kind(), int64(len(d.data)); {
	case n == 0:
	case !v.CanSet():
		d.failed = true
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(n)
	case v.CanUint():
		v.SetUint(uint64(n)) //nolint:gosec // only the bits count
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(uint64(n))) //nolint:gosec // only the bits count
	case n < 0 || n > left+1:
		d.failed = true
	case kind == reflect.String && n <= left:
		v.SetString(string(d.data[:n]))
		d.data = d.data[n:]
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			d.value(v.Field(i))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), int(n-1), int(n-1)))
		}
		for i := range v.Len() {
			d.value(v.Index(i))
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range n - 1 {
			key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			d.value(key)
			d.value(item)
			v.SetMapIndex(key, item)
		}
	default:
		d.failed = true
	}
}

var shapes sync.Map

// Shape describes a type with all its fields. Data can be decoded only into a type of the shape that it was made from.
func Shape[T any]() string {
	root := reflect.TypeFor[T]()
	if known, found := shapes.Load(root); found {
		return known.(string)
	}
	var shape strings.Builder
	seen := map[reflect.Type]bool{}
	var describe func(t reflect.Type)
	describe = func(t reflect.Type) {
		fmt.Fprint(&shape, t, ":", t.Kind(), " ")
		if seen[t] {
			return
		}
		switch seen[t] = true; t.Kind() {
		case reflect.Struct:
			for field := range t.Fields() {
				shape.WriteString(field.Name + "=")
				describe(field.Type)
			}
		case reflect.Map, reflect.Pointer, reflect.Slice, reflect.Array:
			describe(t.Elem())
		}
	}
	describe(root)
	shapes.Store(root, shape.String())
	return shape.String()
}

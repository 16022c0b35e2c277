package exact_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"cce/engine/chat"
	"cce/engine/store/internal/exact"
)

// fill gives every field a value, down to some depth. Some are zero, empty or a pointer to zero.
func fill(v reflect.Value, random *rand.Rand, depth int) {
	if depth == 0 || random.IntN(8) == 0 {
		return
	}
	switch kind := v.Kind(); {
	case !v.CanSet():
		panic("a reading has an unexported " + v.Type().String())
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(random.Int64N(200) - 100)
	case v.CanUint():
		v.SetUint(random.Uint64())
	case v.CanFloat():
		v.SetFloat(random.NormFloat64())
	case kind == reflect.String:
		v.SetString("a\xff\x00é"[random.IntN(5):])
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random, depth-1)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), random, depth-1)
		}
	case kind == reflect.Slice || kind == reflect.Array:
		if size := random.IntN(3); kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), size, size))
		}
		for i := range v.Len() {
			fill(v.Index(i), random, depth-1)
		}
	case kind == reflect.Map:
		key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, random, depth-1)
		fill(item, random, depth-1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, item)
	default:
		panic("a reading has a " + v.Type().String())
	}
}

func TestAnyReadingComesBackEqual(t *testing.T) {
	for seed := range uint64(100) {
		var reading, again chat.Reading
		fill(reflect.ValueOf(&reading).Elem(), rand.New(rand.NewPCG(seed, 1)), 9)
		data, err := exact.Encode(reading)
		if err != nil || exact.Decode(data, &again) != nil || !reflect.DeepEqual(again, reading) {
			t.Fatalf("seed %d: %v\n%+v\nwant\n%+v", seed, err, again, reading)
		}
		if exact.Decode(data[:len(data)-1], new(chat.Reading)) == nil {
			t.Fatalf("seed %d: data that is cut short was decoded", seed)
		}
	}
}

func TestWhatCannotComeBackIsRefused(t *testing.T) {
	for _, value := range []any{struct{ hidden int }{1}, struct{ Any any }{1}} {
		if _, err := exact.Encode(value); err == nil {
			t.Errorf("%#v was encoded", value)
		}
	}
}

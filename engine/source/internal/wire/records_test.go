package wire_test

import (
	"slices"
	"strings"
	"testing"

	"cce/engine/source/internal/wire"
)

func TestRecordsGiveWhatIsWholeAndNameWhatIsNot(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []int
		warning    string
	}{
		{"blank lines and CRLF", "{\"n\":1}\r\n\r\n{\"n\":2}\r\n", []int{1, 2}, ""},
		{"no last line feed", "{\"n\":1}\n{\"n\":2}", []int{1, 2}, ""},
		{"a save in progress", "{\"n\":1}\n{\"n\":", []int{1}, ""},
		{"a damaged line", "{\"n\":1}\n{\"n\":?}\n{\"n\":3}\n", []int{1, 3}, "line 2: "},
		{"padding after a crash", "{\"n\":1}\n\x00\x00{\"n\":2}\n", []int{1, 2}, "line 2: NUL bytes"},
	} {
		var got []int
		var warnings wire.Warnings
		err := wire.Records(strings.NewReader(c.text), &warnings, func(_ int, record []byte) error {
			var value struct {
				N int `json:"n"`
			}
			err := wire.Decode(record, &value)
			if err == nil {
				got = append(got, value.N)
			}
			return err
		})
		warned := strings.Join(warnings.List(), "\n")
		if err != nil || !slices.Equal(got, c.want) || !strings.HasPrefix(warned, c.warning) || (warned == "") != (c.warning == "") {
			t.Errorf("%s: read %v with the warnings %q: %v", c.name, got, warned, err)
		}
	}
}

func TestAFieldOfAnotherTypeCostsNoNeighbour(t *testing.T) {
	var got struct {
		Vote  *int      `json:"vote"`
		Title string    `json:"title"`
		Text  wire.Text `json:"text"`
		Epoch wire.Time `json:"epoch"`
		ISO   wire.Time `json:"iso"`
	}
	text := `{"vote":"up","title":[1],"text":["a",{"value":"b"},3],"epoch":1770000000000,"iso":"2026-02-02T02:40:00Z"}`
	err := wire.Decode([]byte(text), &got)
	if err != nil || got.Vote != nil || got.Title != "" || got.Text != "ab3" || got.Epoch != 1770000000000 || got.ISO != got.Epoch {
		t.Errorf("got %+v, %v", got, err)
	}
}

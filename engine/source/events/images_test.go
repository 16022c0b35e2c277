package events

import (
	"slices"
	"strings"
	"testing"

	"cce/engine/source/internal/wire"
)

func TestAnImageIsFoundInlineOrInAnAsset(t *testing.T) {
	t.Parallel()
	text := logOf(
		`session.binary_asset {"assetId":"early","mimeType":"image/png","data":"dHdv"}`,
		`user.message {"attachments":[{"type":"blob","mimeType":"image/png","data":"Zmlyc3Q="},{"type":"file","assetId":"early"},`+
			`{"type":"blob","assetId":"late"},{"type":"blob","assetId":"lost"},{"type":"blob","mimeType":"text/plain","data":"dHdv"},`+
			`{"type":"blob","mimeType":"image/png","data":"!"}]}`,
		`session.binary_asset {"assetId":"late","mimeType":"image/jpeg","data":"dGhyZWU="}`,
	)
	images := map[string]string{}
	reading, err := Read(strings.NewReader(text), wire.Options{Path: cliPath, OnImage: func(id string, data []byte) { images[id] = string(data) }})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, attachment := range reading.Turns[0].Attachments {
		got = append(got, attachment.Kind+" "+images[attachment.Image])
	}
	if want := []string{"image first", "image two", "image three", "blob ", "blob ", "blob "}; !slices.Equal(got, want) || reading.Turns[0].Labels != nil {
		t.Errorf("got %q, labelled %q", got, reading.Turns[0].Labels)
	}
}

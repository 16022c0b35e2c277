package ui_test

import (
	"slices"
	"testing"

	"cce/engine/result"
	"cce/views/ui"
)

func TestFilesOfOneNameAreToldApart(t *testing.T) {
	t.Parallel()
	got := ui.DistinctNames([]result.EditedFile{
		{Path: "/home/me/shop/pay.go"}, {Path: "/home/me/shop/src/index.ts"}, {Path: `C:\blog\src\index.ts`}, {Path: "/shop/lib/index.ts"},
	})
	if want := []string{"pay.go", "shop/src/index.ts", "blog/src/index.ts", "lib/index.ts"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

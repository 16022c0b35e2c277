package marks_test

import (
	"path/filepath"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/marks"
	"cce/engine/reply"
	"cce/engine/result"
)

func TestASplitLeavesNoTwoProjectsOfOneName(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		other, split string
		want         []string
	}{
		"the folder that named it": {"play/blog", "work/shop", []string{"shop", "blog", "docs"}},
		"a folder of its name":     {"play/shop", "play/shop", []string{"shop", "shop · play", "docs"}},
		"a third project's name":   {"play/docs", "play/docs", []string{"shop", "docs · play", "docs"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, ctx := New(t, nil), t.Context()
			for i, folder := range []string{"work/shop", c.other, "work/docs"} {
				w.Write(filepath.Join(folder, "README"), "")
				w.SaveCLI(string(rune('a'+i)), w.Path(folder))
			}
			w.Sync()
			key := Must(w.Marks.ChangeProject(ctx, w.Path("work/shop"), marks.ProjectChange{Merge: w.Path(c.other)})).Project.Key
			w.Refused(reply.BadRequest, ErrOf(w.Marks.ChangeProject(ctx, key, marks.ProjectChange{Name: "docs", Merge: w.User})), "already is")
			Must(w.Marks.ChangeProject(ctx, key, marks.ProjectChange{Split: w.Path(c.split)}))
			w.SameSet("names", Each(Must(w.Projects.List(ctx)).Projects, func(p result.Project) string { return p.Name }), c.want)
		})
	}
}

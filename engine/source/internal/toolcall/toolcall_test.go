package toolcall_test

import (
	"fmt"
	"testing"

	"cce/engine/chat"
	"cce/engine/source/internal/toolcall"
)

func TestACallIsDescribedUnderEitherAgentsNames(t *testing.T) {
	for _, c := range []struct{ name, input, kind, title string }{
		{"copilot_readFile", `{"filePath":"/src/a.go"}`, chat.KindRead, "Read `a.go`"},
		{"view", `{"path":"/src/a.go"}`, chat.KindRead, "Read `a.go`"},
		{"grep_search", `{"query":"retry"}`, chat.KindSearch, "Searched for `retry`"},
		{"bash", `{"command":"go test"}`, chat.KindTerminal, "Ran `go test`"},
		{"read_file", `not JSON`, chat.KindRead, "Used `read_file`"},
		{"weather", `{"path":"/src/a.go"}`, "", "Used `weather`"},
	} {
		call := chat.Part{Name: c.name, Input: c.input}
		if edits := toolcall.Describe(&call); call.Kind != c.kind || call.Title != c.title || edits != nil {
			t.Errorf("%s: the kind %q, the title %q and the edits %v", c.name, call.Kind, call.Title, edits)
		}
	}
}

func TestAWritingCallGivesOneEditForEachFile(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: /a\n@@\n k\n-x\n+y\n@@\n-p\n*** Add File: /b\n+new\n*** End Patch"
	for _, c := range []struct{ name, input, want string }{
		{"edit", `{"path":"/a","old_str":"x","new_str":"y"}`, `/a: "x">"y";`},
		{"create_file", `{"filePath":"/a","content":"new"}`, `/a: "">"new";`},
		{"apply_patch", patch, `/a: "k\nx\n">"k\ny\n" "p\n">"";/b: "">"new\n";`},
		{"multi_replace_string_in_file", `{"replacements":[{"filePath":"/a","oldString":"x"},{"filePath":"/a","newString":"y"}]}`, `/a: "x">"" "">"y";`},
		{"edit", `{"old_str":"x"}`, ""},
	} {
		got := ""
		for _, edit := range toolcall.Describe(&chat.Part{Name: c.name, Input: c.input}) {
			got += edit.Path + ":"
			for _, change := range edit.Changes {
				got += fmt.Sprintf(" %q>%q", change.Old, change.New)
			}
			got += ";"
		}
		if got != c.want {
			t.Errorf("%s gave %s, want %s", c.name, got, c.want)
		}
	}
}

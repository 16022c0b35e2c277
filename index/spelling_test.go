package index_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"cce/engine"
	"cce/engine/chat"
)

// journalOfPrompts has a turn for each prompt, whose id is its place in the list.
func journalOfPrompts(t *testing.T, prompts ...string) *engine.Engine {
	t.Helper()
	sample := sampleChat{title: "Sample"}
	for i, prompt := range prompts {
		sample.add(fmt.Sprint(i), prompt, textPart("Done."))
	}
	return journalOf(t, []sampleChat{sample})
}

func TestEverySpellingOfAWordFindsTheOthers(t *testing.T) {
	t.Parallel()
	groups := [][]string{
		{"مدرسة", "مَدْرَسَةٌ", "مدرســـة"},
		{"الرحمن", "ٱلرَّحْمَٰنِ"},
		{"أحمد", "احمد", norm.NFD.String("أحمد")},
		{"שלום", "שָׁלוֹם", "\ufb2aל\ufb4bם"},
		{"결제창", norm.NFD.String("결제창")},
		{"サーバー", norm.NFD.String("サーバー"), "ｻｰﾊﾞｰ"},
		{"パスワード", norm.NFD.String("パスワード"), "ﾊﾟｽﾜｰﾄﾞ"},
		// These differ from those above, or from each other, by a mark that spells the word.
		{"サーハー"}, {"결제차"}, {"कुल"}, {"कल"}, {"ข้าว"}, {"ข่าว"},
	}
	e := journalOfPrompts(t, slices.Concat(groups...)...)
	next := 0
	for _, group := range groups {
		var want []string
		for range group {
			want, next = append(want, fmt.Sprint(next)), next+1
		}
		slices.Sort(want)
		for _, spelling := range group {
			found, ids := find(t, e, `"`+spelling+`"`)
			slices.Sort(ids)
			if !slices.Equal(ids, want) {
				t.Errorf("%+q finds %v, want %v", spelling, ids, want)
			}
			for _, hit := range found.Hits {
				if !slices.Equal(hit.Spans, []chat.Span{{Text: hit.Snippet, Hit: true}}) {
					t.Errorf("%+q is not marked whole in %+v", spelling, hit.Spans)
				}
			}
		}
	}
}

func wantOrders(t *testing.T, e *engine.Engine, orders map[string]string) {
	t.Helper()
	for query, want := range orders {
		if _, ids := find(t, e, query); strings.Join(ids, " ") != want {
			t.Errorf("%s finds %v, want %s", query, ids, want)
		}
	}
}

func TestAWordIsFoundInsideAnIdentifier(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t, "deserializeUser fails", "unmountView leaks", "count them",
		"hmacsha256 it", "getaddrinfo hangs", "the lock", "unblock it", "reconnecting now")
	wantOrders(t, e, map[string]string{
		"serialize": "0", "serializeUser": "0", "serialize fails": "0", "mount": "1",
		"sha256": "3", "sha25": "", "addr": "4", "connect": "7",
		"lock": "5", "lock -the": "", `"serialize"`: "",
	})
}

func TestPastedTextIsNotTakenForSyntax(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t,
		"Failed: rm -rf build gave status 1",
		"Failed: rm build gave status 1",
		"-zsh: terraform: command not found",
		"manifest for tag:latest is unknown to model:large",
		"timeout in:output after:2020 retries",
		"invoice for mobile",
		"invoice by post *tag: mail*",
		"I searched for invoice tag:mail",
		"cc -Wall -Werror main.c stops",
	)
	wantOrders(t, e, map[string]string{
		"Failed: rm -rf build gave status 1":                "0 1",
		"rm -rf":                                            "0 1",
		"-zsh: terraform: command not found":                "2",
		"-zsh: helm: command not found":                     "2",
		"manifest for tag:latest is unknown to model:large": "3",
		"manifest for\n  TAG:latest session:s0":             "3",
		"manifest for tag:latest session:other":             "",
		`manifest for tag:"latest"`:                         "",
		"timeout in:output after:2020 retries":              "4",
		"cc -Wall -Werror other.c stops":                    "8",
		"invoice -mobile -searched":                         "6",
		"invoice tag:mail":                                  "6",
	})
}

package index_test

import (
	"slices"
	"strings"
	"testing"

	"cce/engine/chat"
)

func TestTurnsWithMostWordsFollowThoseWithAll(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t,
		"spinner overlay "+strings.Repeat("and much else ", 200)+"flickers",
		"spinner overlay spinner overlay",
		"spinner alone",
		"mobile overlay flickers",
	)
	wantOrders(t, e, map[string]string{
		"spinner overlay flickers":         "0 3 1",
		"spinner overlay flickers -mobile": "0 1",
		"spinner overlay":                  "1 0",
		`spinner overlay "flickers"`:       "0 3",
		"spinner overlay flick*":           "0 3",
		`spinner "flickers overlay"`:       "",
		"alone flickers":                   "2 3 0",
	})
	found, _ := find(t, e, "Spinner overlay flickers")
	if found.Mode != "all" || found.Partial != 2 || found.Hits[0].Partial || !slices.Equal(found.Hits[1].Lacks, []string{"Spinner"}) {
		t.Errorf("got %+v", found)
	}
}

func TestStopWordsCountOnlyInQuotesOrAlone(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t, "cache warming", "how do I empty the cache, and why", "to be or not to be", "кэш пуст")
	wantOrders(t, e, map[string]string{
		"why don’t I do the warming?": "0", `"the cache"`: "1", `"the" cache`: "1", "cache -the": "0",
		"to be or not": "2", "the giraffe": "", "почему не кэш": "3",
	})
	if found, _ := find(t, e, "what was the cache warming for"); found.Mode != "all" || found.Total != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestARealWordIsNotRespelt(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t, "house training", "category codeblock", "tour the color", "reconfigured timeouts")
	wantOrders(t, e, map[string]string{
		"mouse": "", "horse": "", "rain": "", "cat": "", "lock": "", "four": "", "raining": "", "valour": "",
		"hoise": "0", "categroy": "1", "categ": "1", "colour": "2",
	})
}

func TestFormsOfAWord(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t, "running", "run", "configuration", "stopped hoping", "снежных барсах", "plane")
	wantOrders(t, e, map[string]string{
		"run": "1 0", "running": "0 1", `"run"`: "1", "configure": "2", "stops hope": "3", "снежный барс": "4", "planning": "",
	})
	if found, _ := find(t, e, "configured"); found.Mode != "all" || !found.Hits[0].Spans[0].Hit {
		t.Errorf("got %+v", found)
	}
}

func TestAWordIsFoundInCompoundsBesideItself(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t, "json.Unmarshal fails", "marshal it", "set READTIMEOUT", "a timeout", "thread")
	wantOrders(t, e, map[string]string{"marshal": "1 0", `"marshal"`: "1", "timeout": "3 2", "read": "2", "fails -marshal": "0"})
	if found, _ := find(t, e, "read"); !slices.Contains(found.Hits[0].Spans, chat.Span{Text: "READTIMEOUT", Hit: true}) {
		t.Errorf("got %+v", found.Hits)
	}
}

func TestUnspacedTextIsFoundAcrossSmallGaps(t *testing.T) {
	t.Parallel()
	e := journalOfPrompts(t, "数据库的连接失败", "请检查数据库连接是否正常", "数据库很大而且非常慢所以连接", "設定を変更した", "ログのライン", "결제 화면을 수정")
	wantOrders(t, e, map[string]string{
		"数据库连接": "1 0", `"数据库连接"`: "1", "設定変更": "3", "ログイン": "", "결제화면수정": "5", "失败 -数据库连接": "0",
		"変更された設定を探す": "3",
	})
}

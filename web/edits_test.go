package web_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"cce/engine/marks"
	"cce/engine/query"
	"cce/web"
)

var (
	formPattern    = regexp.MustCompile(`(?s)<form method="post" action="([^"]*)".*?</form>`)
	controlPattern = regexp.MustCompile(`(?s)<input [^>]*>|<textarea [^>]*>(.*?)</textarea>|<select .*?</select>`)
	namePattern    = regexp.MustCompile(` name="([^"]*)"`)
	valuePattern   = regexp.MustCompile(` value="([^"]*)"`)
	chosenPattern  = regexp.MustCompile(`<option( value="[^"]*") selected`)
)

// pageForm is a form as a browser without scripts holds it.
type pageForm struct {
	site   *site
	action string
	url.Values
}

// formIn returns the first form of a page that holds a text.
func (s *site) formIn(page answer, text string) pageForm {
	s.t.Helper()
	found := func(pattern *regexp.Regexp, text string) string {
		return html.UnescapeString(append(pattern.FindStringSubmatch(text), "", "")[1])
	}
	for _, match := range formPattern.FindAllStringSubmatch(page.body, -1) {
		if !strings.Contains(match[0], text) {
			continue
		}
		form := pageForm{s, html.UnescapeString(match[1]), url.Values{}}
		for _, control := range controlPattern.FindAllStringSubmatch(match[0], -1) {
			tag, _, _ := strings.Cut(control[0], ">")
			switch name := found(namePattern, tag); {
			case name == "", (strings.Contains(tag, `"radio"`) || strings.Contains(tag, `"checkbox"`)) && !strings.Contains(tag, " checked"):
			case strings.HasPrefix(tag, "<textarea"):
				form.Add(name, strings.ReplaceAll(html.UnescapeString(control[1]), "\n", "\r\n"))
			default:
				form.Add(name, found(valuePattern, chosenPattern.FindString(control[0])+control[0]))
			}
		}
		return form
	}
	s.t.Fatalf("no form holds %q: %.300s", text, page.body)
	return pageForm{}
}

func (f pageForm) send(pairs ...string) answer {
	f.site.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		f.Set(pairs[i], pairs[i+1])
	}
	return f.site.send(http.MethodPost, f.action, f.Encode())
}

// api makes a write as a script would, which has to succeed.
func (s *site) api(path, body string) answer {
	s.t.Helper()
	got := s.send(http.MethodPost, "/api/v1"+path, body)
	got.is(s.t, http.StatusOK)
	return got
}

func TestEveryEditIsCheckedAndGivenBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.api("/actions", `{"title":"First"}`)
	s.api("/windows", `{"name":"First"}`)
	s.api("/cards", `{"title":"First","content":"Text"}`)
	learning := regexp.MustCompile(`"id":"(\w+)"`).FindStringSubmatch(s.api("/learnings", `{"kind":"convention","text":"First"}`).body)[1]
	for _, c := range []struct{ page, button, field, path, body, shownAt string }{
		{"/settings", "Save settings", "exclude", "/settings", `{"exclude":["Theirs"]}`, "/settings"},
		{"/knowledge/settings", "Save settings", "model.name", "/settings", `{"model":{"name":"Theirs"}}`, "/settings"},
		{"/actions", ">Save<", "details", "/actions/last", `{"details":"Theirs"}`, "/actions"},
		{"/sessions/refunds", "Save note", "note", "/bookmark", `{"session":"refunds","note":"Theirs"}`, "/bookmarks"},
		{"/sessions/refunds/turns/1?direction=head", "Save note", "note", "/bookmark", `{"session":"refunds","turn":"1","note":"Theirs"}`, "/bookmarks"},
		{"/sessions/refunds", "Rename", "title", "/rename", `{"session":"refunds","title":"Theirs"}`, "/sessions"},
		{"/windows/last", ">Save<", "name", "/windows/last", `{"name":"Theirs"}`, "/windows/last"},
		{"/windows/last", ">Save<", "note", "/windows/last", `{"note":"Theirs"}`, "/windows/last"},
		{"/knowledge/workbench", "Save and keep", "text", "/learnings/" + learning + "/confirm", `{"text":"Theirs"}`, "/knowledge/workbench"},
		{"/knowledge/context", "Save context", "goals", "/context", `{"project":"billing","goals":"Theirs"}`, "/knowledge/context"},
		{"/knowledge/context", "Rename", "name", "/projects", `{"project":"billing","name":"Theirs"}`, "/knowledge/context"},
		{"/knowledge/cards/last/edit", "Save card", "content", "/cards/last", `{"content":"Theirs"}`, "/api/v1/cards"},
	} {
		mine := "Mine for " + c.field + " <" + c.page + ">"
		form := s.formIn(s.get(c.page), c.button)
		s.api(c.path, c.body)
		refused := form.send(c.field, mine)
		refused.is(t, http.StatusConflict, html.EscapeString(mine), "Changed meanwhile", ">Theirs<")
		shown := func() bool { return strings.Contains(html.UnescapeString(s.get(c.shownAt).body), mine) }
		if shown() {
			t.Errorf("%s: a stale %s was saved", c.page, c.field)
		}
		again := s.formIn(refused, "Try again")
		again.send().is(t, http.StatusConflict)
		again.send("over", regexp.MustCompile(`name="over" value="(\w+)"`).FindStringSubmatch(refused.body)[1]).is(t, http.StatusSeeOther)
		if !shown() {
			t.Errorf("%s: %s was not saved over", c.page, c.field)
		}
	}
}

func TestAnEditKeepsWhatWasChangedInOtherFields(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.api("/actions", `{"title":"First"}`)
	s.api("/cards", `{"title":"First","content":"Text"}`)
	action, settings, card := s.formIn(s.get("/actions"), ">Save<"), s.formIn(s.get("/settings"), "Save settings"), s.formIn(s.get("/knowledge/cards/last/edit"), "Save card")
	s.api("/actions/last", `{"status":"done"}`)
	s.api("/settings", `{"exclude":["payroll"],"capture":"windows"}`)
	s.api("/cards/last", `{"pinned":true}`)
	action.send("title", "Second").is(t, http.StatusSeeOther)
	card.send("title", "Second").is(t, http.StatusSeeOther)
	settings.send("ask.maxRounds", "0", "model.key", "a-key-that-was-typed", "roots", "/typed/folder").is(t, http.StatusBadRequest, "ask.maxRounds is 0", "/typed/folder")
	if strings.Contains(settings.send().body, "a-key-that-was-typed") {
		t.Error("a page shows the key")
	}
	settings.send("ask.maxRounds", "4").is(t, http.StatusSeeOther)
	s.get("/api/v1/actions?all=true").is(t, http.StatusOK, `"title":"Second"`, `"status":"done"`)
	s.get("/api/v1/cards").is(t, http.StatusOK, `"title":"Second"`, `"pinned":true`)
	if got, err := s.engine.Home.Settings(); err != nil || len(got.Exclude) != 1 || got.Capture != "windows" || got.Ask.MaxRounds != 4 {
		t.Errorf("settings = %+v, %v", got, err)
	}
}

func TestSavingWrongSettingsErasesNoExclusion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for text, status := range map[string]int{
		`{"ask":{"maxRounds":"ten"},"exclude":["payroll"]}`: http.StatusSeeOther,
		`{"roots":{},"exclude":"payroll"}`:                  http.StatusSeeOther,
		`{"capture":7,"exclude":["payroll"]}`:               http.StatusSeeOther,
		`{"ask":{"maxRounds":0},"exclude":["payroll"]}`:     http.StatusBadRequest,
		`{"exclude":["payroll"] "capture":"all"}`:           http.StatusBadRequest,
	} {
		path := s.write(".ck3raven/config.json", text)
		s.formIn(s.get("/settings"), "Save settings").send("capture", "windows").is(t, status)
		saved, err := os.ReadFile(path)
		must(t, err)
		if got, err := s.engine.Home.Settings(); !strings.Contains(string(saved), `"payroll"`) || (status == http.StatusSeeOther && (err != nil || len(got.Exclude) != 1)) {
			t.Errorf("%s became %s: %v", text, saved, err)
		}
	}

	s.write(".ck3raven/config.json", `{"exclude":["payroll"`)
	form := s.formIn(s.get("/settings"), "Save settings")
	s.write(".ck3raven/config.json", `{"exclude":["payroll"]}`)
	form.send().is(t, http.StatusSeeOther)
	s.get("/settings").is(t, http.StatusOK, ">payroll<")
}

func TestAButtonActsOnlyOnWhatItsPageShowed(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	s.api("/actions", `{"title":"First"}`)
	s.api("/tag", `{"session":"refunds","turn":"1","name":"slow"}`)
	start, remove, retag := s.formIn(s.get("/"), "Start window"), s.formIn(s.get("/actions"), "Delete action"), s.formIn(s.get("/moments"), "/retag")
	rejectAll := s.formIn(s.get("/knowledge/queue"), "/queue/clear")

	chat := refundChat()
	chat.Turns = append(chat.Turns, said("And payouts? *tag: fast*", "They are pushed."))
	s.save(chat)
	s.api("/windows", `{"name":"Unseen","workspace":"all"}`)
	s.api("/actions/last", `{"details":"Typed elsewhere"}`)
	start.send().is(t, http.StatusConflict, "Unseen")
	remove.send().is(t, http.StatusConflict, "Typed elsewhere")
	retag.send("from", "slow", "to", "Fast").is(t, http.StatusConflict)
	rejectAll.send().is(t, http.StatusSeeOther)
	if queue, err := s.knowledge.Queue.List(t.Context(), ""); err != nil || len(queue.Proposals) != 1 || !strings.Contains(queue.Proposals[0].Title, "payouts") {
		t.Errorf("the queue is %+v, %v", queue, err)
	}
}

func TestAFormSentTwiceActsOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, refundChat())
	twice := func(form pageForm, pairs ...string) pageForm {
		for i := 0; i < len(pairs); i += 2 {
			form.Set(pairs[i], pairs[i+1])
		}
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() { form.send().is(t, http.StatusSeeOther) })
		}
		both.Wait()
		return form
	}
	action := twice(s.formIn(s.get("/actions"), "Add action"), "title", "Once")
	card := twice(s.formIn(s.get("/knowledge/new"), "Save card"), "title", "Once")
	twice(s.formIn(s.get("/"), "Start window"))
	twice(s.formIn(s.get("/"), "Close window"))
	twice(s.formIn(s.get("/"), "Add window"), "from", "5h", "to", "4h")
	if windows, err := s.engine.Windows.List(t.Context()); err != nil || len(windows.Windows) != 2 {
		t.Errorf("windows = %+v, %v", windows, err)
	}

	restarted := web.New(s.engine, s.knowledge, web.Config{Token: token})
	defer restarted.Close()
	second := &site{t: t, Server: httptest.NewServer(restarted)}
	defer second.Close()
	action.site, card.site = second, second
	action.send().is(t, http.StatusSeeOther)
	card.send().is(t, http.StatusSeeOther)
	action.send("title", "Another").is(t, http.StatusSeeOther)
	s.get("/api/v1/cards").is(t, http.StatusOK, `"total":1`)
	if actions, err := s.engine.Marks.Actions(t.Context(), true); err != nil || len(actions.Actions) != 2 {
		t.Errorf("actions = %+v, %v", actions, err)
	}
}

func TestAScriptCanAskForBothChecks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, title := range []string{"A", "A", "B"} {
		_, err := s.engine.Marks.AddAction(t.Context(), query.Ref{}, marks.ActionChange{Title: &title, Tags: new("x, y")})
		must(t, err)
	}
	for range 2 {
		s.send(http.MethodPost, "/api/v1/actions/last/delete", "", "Idempotency-Key", "one").is(t, http.StatusOK, "Deleted")
	}
	if actions, err := s.engine.Marks.Actions(t.Context(), true); err != nil || len(actions.Actions) != 2 {
		t.Errorf("actions = %+v, %v", actions, err)
	}
	s.api("/actions/last", `{"status":"done","was":{"status":"open","tags":["x","y"]}}`)
	s.send(http.MethodPost, "/api/v1/actions/last", `{"status":"cancelled","was":{"status":"open"}}`).is(t, http.StatusConflict, "JRN-KNOW-I-001", "done")
	s.send(http.MethodPost, "/api/v1/actions/last", `status=cancelled&was.status=open`).is(t, http.StatusConflict)
	s.send(http.MethodPost, "/api/v1/actions/last", `{"status":"open","was":{"state":"done"}}`).is(t, http.StatusBadRequest, "'state'")
	s.api("/settings", `{"exclude":["a"],"was":{"exclude":[],"ask.maxRounds":10}}`)
}

package cline

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// record is one row of the chat on the screen: something that the extension said, or asked the user.
type record struct {
	Time wire.Time `json:"ts"`
	Say  string    `json:"say"`
	Ask  string    `json:"ask"`
	// Text is JSON for many kinds of record.
	Text      string   `json:"text"`
	Reasoning string   `json:"reasoning"`
	Images    []string `json:"images"`
	Files     []string `json:"files"`
	// Partial means that the model was still writing it.
	Partial bool `json:"partial"`
	// Answered is Roo's mark on what the user approved.
	Answered bool `json:"isAnswered"`
	Model    struct {
		ID   string `json:"modelId"`
		Mode string `json:"mode"`
	} `json:"modelInfo"`
	Condensed *struct {
		Summary string   `json:"summary"`
		Cost    *float64 `json:"cost"`
	} `json:"contextCondense"`
}

func (r *record) kind() string { return cmp.Or(r.Say, r.Ask) }
func (r *record) id() string   { return strconv.FormatInt(int64(r.Time), 10) }

// task is the state of reading one task.
type task struct {
	draft
	folder string
	// roo means that something in it is only Roo's.
	roo bool
	// open holds the calls since the last request to the model, and asked the last of them if the user has yet to allow it.
	open  []*step
	asked *step
	// command is the last one that was run, and printed what it has put out so far.
	command *step
	printed []string
	// subagents holds the calls of those that run side by side, and delegated that of Roo's last child task.
	subagents []*step
	delegated *step
	// named means that the screen's records state the model, so that it need not be sought in requests.
	named bool
}

// taskPath has the id of a task: the time that it began, or a UUID.
var taskPath = lazyregexp.New(`(?:[/\\]tasks[/\\]([^/\\]+)|[/\\](\d{13}|[0-9a-f-]{36}))[/\\][a-z_]+\.json$`)

func taskID(path string) string {
	match := taskPath.FindStringSubmatch(path)
	if match != nil && (strings.HasSuffix(path, messagesName) || strings.HasSuffix(path, requestsName)) {
		return match[1] + match[2]
	}
	return ""
}

// readTask reads what the screen showed of a task of Cline's or Roo's.
func readTask(r io.Reader, options wire.Options) (chat.Reading, error) {
	t := &task{draft: draft{options: options}}
	err := decodeEach(itemsOf(r), &t.tally, t.apply)
	t.endCommand()
	t.leaveOpen()
	reading := chat.Reading{
		Format: FormatTask, SessionID: taskID(options.Path), Folder: t.folder, Turns: t.finish(cmp.Or(t.folder, options.Folder)),
	}
	if path := chat.NormalPath(options.Path); strings.Contains(path, ".roo-c") || (t.roo && !strings.Contains(path, Extension)) {
		reading.Format = FormatRoo
	}
	if len(reading.Turns) > 0 {
		reading.Created = reading.Turns[0].Time
	}
	return salvaged(reading, err)
}

var rooKinds = []string{"checkpoint_saved", "subtask_result", "condense_context", "rooignore_error", "codebase_search_result"}

func (t *task) apply(r *record) {
	kind := r.kind()
	if kind == "" {
		return
	}
	t.roo = t.roo || r.Answered || slices.Contains(rooKinds, kind)
	opens := t.current() == nil && (r.Say == "task" || r.Say == "text")
	switch {
	case opens || (r.Say == "user_feedback" && len(r.Text)+len(r.Images)+len(r.Files) > 0):
		t.prompt(r)
	case t.current() == nil:
		t.begin(chat.Turn{ID: r.id(), Time: chat.Time(r.Time)}) // the file has lost its start
		fallthrough
	default:
		t.work(r)
	}
	if current := t.current(); r.Model.ID != "" {
		current.Model, current.Mode, t.named = r.Model.ID, r.Model.Mode, true
	}
	switch {
	case r.Partial || strings.HasPrefix(kind, "resume_") || kind == "api_req_failed":
	case slices.Contains(changingKinds, kind):
		t.settle(r.id(), kind)
	default:
		t.settle(r.id(), kind, r.Text)
	}
}

// changingKinds are written again as more is known.
var changingKinds = []string{
	"api_req_started", "followup", "plan_mode_respond", "subagent", "hook_status", "compaction", "api_req_retry_delayed",
}

func (t *task) prompt(r *record) {
	// Typing is how the user refuses a call and says why. The next request tells if it ran all the same.
	if t.asked != nil {
		t.asked.Outcome, t.asked = chat.OutcomeDenied, nil
	}
	next := chat.Turn{ID: r.id(), Time: chat.Time(r.Time), Prompt: r.Text}
	for _, image := range r.Images {
		next.Attachments = append(next.Attachments, t.image(image)...)
	}
	for _, path := range r.Files {
		next.Attachments = append(next.Attachments, chat.Attachment{Kind: "file", Name: chat.BaseName(path), Path: path})
	}
	t.begin(next)
}

var warningKinds = map[string]string{
	"error": "Error", "diff_error": "The edit did not fit the file",
	"clineignore_error": "Access is blocked", "rooignore_error": "Access is blocked",
	"command_permission_denied": "The command is not allowed", "mistake_limit_reached": "Stopped after too many mistakes",
	"condense_context_error": "The conversation could not be compacted",
}

// work takes any record but a prompt.
func (t *task) work(r *record) {
	current := t.current()
	switch kind := r.kind(); kind {
	case "api_req_started", "api_req_finished", "deleted_api_reqs", "subagent_usage":
		t.request(r)
	case "text", "act_mode_respond", "plan_completion_result":
		t.say(chat.TextPart, r.Text)
	case "reasoning":
		t.say(chat.ThinkingPart, cmp.Or(r.Text, r.Reasoning))
	case "completion_result":
		t.conclude(r)
		if r.Text == "" {
			return
		}
	case "followup", "plan_mode_respond", "plan_mode_response":
		t.question(r)
	case "api_req_failed":
		current.State, current.Error = chat.Failed, r.Text
	case "resume_task", "resume_completed_task":
		t.leaveOpen()
		if current.State == chat.Running {
			current.State = chat.Cancelled
		}
		return
	case "condense_context", "condense", "summarize_task":
		t.condense(r)
	case "user_feedback_diff":
		edit := wire.Loose[toolUse]([]byte(r.Text))
		t.notice(chat.Part{Kind: chat.KindSummary, Title: "You changed " + chat.CodeSpan(edit.Path)}, chat.CodeBlock("diff", edit.Diff))
	case "new_task":
		t.notice(chat.Part{Kind: chat.KindSummary, Title: "Offered to go on in a new task"}, r.Text)
	default:
		if title := warningKinds[kind]; title != "" {
			t.warn(kind, title, r.Text)
		} else if !t.call(r) {
			return
		}
	}
	current.last = chat.Time(r.Time)
}

func (t *task) conclude(r *record) {
	current, text := t.current(), strings.TrimSuffix(r.Text, "HAS_CHANGES")
	repeated := len(current.steps) > 0 && current.steps[len(current.steps)-1].Text == strings.TrimSpace(text)
	if !repeated {
		t.say(chat.TextPart, text)
	}
	if !r.Partial {
		current.State, t.asked = chat.Complete, nil
	}
}

// question takes a plan or a question, after which the model waits for the user.
func (t *task) question(r *record) {
	asked := struct {
		Question string   `json:"question"`
		Response string   `json:"response"`
		Options  []string `json:"options"`
		Selected string   `json:"selected"`
		Suggest  []struct {
			Answer string `json:"answer"`
		} `json:"suggest"`
	}{}
	if !strings.HasPrefix(r.Text, "{") || wire.Decode([]byte(r.Text), &asked) != nil {
		asked.Question = r.Text
	}
	for _, suggestion := range asked.Suggest {
		asked.Options = append(asked.Options, suggestion.Answer)
	}
	t.say(chat.TextPart, cmp.Or(asked.Question, asked.Response))
	if len(asked.Options) > 0 {
		t.add(toolcall.Question("", "", asked.Options, asked.Selected))
	}
	if !r.Partial {
		t.current().State = chat.Complete
	}
}

func (t *task) condense(r *record) {
	summary := r.Text
	if r.Condensed != nil {
		summary = r.Condensed.Summary
		t.current().Usage = t.current().Usage.Plus(cost{Dollars: r.Condensed.Cost}.usage(false))
	}
	t.notice(chat.Part{Kind: chat.KindSummary, Title: "Conversation compacted"}, summary)
}

// warn notes an error. One that comes right after a call that edits means that the edit was not made.
func (t *task) warn(kind, title, text string) {
	steps := t.current().steps
	last := len(steps) - 1
	if last >= 0 && slices.Contains(t.open, steps[last]) && (steps[last].Kind == chat.KindWrite || kind != "diff_error") {
		steps[last].Outcome, t.asked = chat.OutcomeFailed, nil
	}
	t.notice(chat.Part{Kind: chat.KindWarning, Title: title}, text)
}

// leaveOpen notes that the last call was never allowed.
func (t *task) leaveOpen() {
	if t.asked != nil {
		t.asked.Outcome, t.asked = chat.OutcomeUnfinished, nil
		t.current().State = chat.Waiting
	}
}

var (
	modelNote = lazyregexp.New(`<model>([^<\n]+)</model>`)
	modeNote  = lazyregexp.New(`<slug>([^<\n]+)</slug>`)
)

// request takes the cost of a request to the model and, where its text is kept, the results that it carried.
func (t *task) request(r *record) {
	sent := wire.Loose[struct {
		cost
		Text string `json:"request"`
		// Protocol is Roo's. With it, the input holds the cached tokens.
		Protocol  string `json:"apiProtocol"`
		Cancelled string `json:"cancelReason"`
		Failure   string `json:"streamingFailedMessage"`
	}]([]byte(r.Text))
	current := t.current()
	t.roo = t.roo || sent.Protocol != ""
	current.Spend(chat.RequestShare(r.Model.ID, sent.usage(sent.Protocol == "openai" || (sent.Protocol != "" && sent.Text == ""))))
	if r.Say != "api_req_started" {
		return
	}
	t.endCommand()
	results, details, _ := strings.Cut(sent.Text, "<environment_details>")
	t.takeResults(results)
	t.open, t.asked = nil, nil
	if t.folder == "" {
		if match := folderHeading.FindStringSubmatch(details); match != nil && !chat.IsRoot(match[1]) {
			t.folder, t.roo = match[1], t.roo || strings.Contains(match[0], "Workspace")
		}
	}
	if !t.named {
		current.Model, current.Mode = cmp.Or(noteIn(details, modelNote), current.Model), cmp.Or(noteIn(details, modeNote), current.Mode)
	}
	switch current.State, current.Error = chat.Running, ""; sent.Cancelled {
	case "":
	case "user_cancelled":
		current.State = chat.Cancelled
	default:
		current.State, current.Error = chat.Failed, sent.Failure
	}
}

func noteIn(details string, note *lazyregexp.Regexp) string {
	if match := note.FindStringSubmatch(details); match != nil {
		return match[1]
	}
	return ""
}

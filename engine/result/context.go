package result

import (
	"cce/engine/chat"
	"cce/engine/reply"
)

// Context is what the user has said of a project, and what may be written to its repository.
type Context struct {
	Goals       string `json:"goals"`
	Conventions string `json:"conventions"`
	Stack       string `json:"stack"`
	// Instructions keeps a block in .github/copilot-instructions.md, and
	// SyncCards the cards in step with .contextmanager/cards.
	Instructions bool `json:"instructions"`
	SyncCards    bool `json:"sync_cards"`
}

// ProjectContext is a project's context, with what a new chat in it is told.
type ProjectContext struct {
	Project Project `json:"project"`
	Context Context `json:"context"`
	// Version changes with Context. A change that gives an older one is refused.
	Version string `json:"version"`
	// Briefing is the text that the SessionStart hook gives, within Budget bytes.
	Briefing string `json:"briefing"`
	Budget   int    `json:"budget"`
	// LeftOut names what did not fit whole.
	LeftOut []string `json:"left_out"`
	// Errors says what could not be written to the repository.
	Errors  []Problem `json:"errors"`
	Changed bool      `json:"-"`
}

// Summary implements reply.Outcome.
func (c ProjectContext) Summary() (code reply.Code, message string) {
	code, message = reply.Retrieved, "Retrieved"
	if c.Changed {
		code, message = reply.KnowledgeSaved, "Saved"
	}
	message += " the context of “" + c.Project.Name + "”."
	for _, problem := range c.Errors {
		message += " " + problem.Path + ": " + problem.Message + "."
	}
	return code, message
}

// BriefingsFile is where Briefings are kept on the knowledge shelf.
const BriefingsFile = "briefings.json"

// Briefings is the context that is prepared for hooks.
type Briefings struct {
	// ByFolder has an entry for each folder of each project that the user has set up.
	ByFolder  map[string]string `json:"by_folder"`
	Elsewhere string            `json:"elsewhere"`
}

// For returns the text for the nearest folder that holds path.
func (b Briefings) For(path string) string {
	text, nearest := b.Elsewhere, ""
	for folder, briefing := range b.ByFolder {
		if len(folder) > len(nearest) && (chat.Workspace{Path: folder}).Contains(path) {
			text, nearest = briefing, folder
		}
	}
	return text
}

// The states of a task.
const (
	TaskQueued    = "queued"
	TaskRunning   = "running"
	TaskDone      = "done"
	TaskFailed    = "failed"
	TaskCancelled = "cancelled"
)

// Task is work that a model does in the background.
type Task struct {
	ID string `json:"id"`
	// Kind is distil, extract, merge or explain.
	Kind    string    `json:"kind"`
	Title   string    `json:"title"`
	State   string    `json:"state"`
	Started chat.Time `json:"started"`
	Done    int       `json:"done"`
	Total   int       `json:"total"`
	// Result is Markdown: an explanation, or what the task added.
	Result string    `json:"result"`
	Error  string    `json:"error"`
	Turns  []TurnRef `json:"turns"`
}

// Active reports whether the task has yet to end.
func (t Task) Active() bool { return t.State == TaskQueued || t.State == TaskRunning }

// TaskChange is a task that was started or cancelled.
type TaskChange struct {
	Task    Task   `json:"task"`
	Message string `json:"-"`
}

// Summary implements reply.Outcome.
func (c TaskChange) Summary() (reply.Code, string) { return reply.TaskStarted, c.Message }

// Tasks lists the tasks of the running process, the latest first.
type Tasks struct {
	Tasks []Task `json:"tasks"`
}

// Summary implements reply.Outcome.
func (t Tasks) Summary() (reply.Code, string) {
	return reply.Retrieved, Count(len(t.Tasks), "task") + "."
}

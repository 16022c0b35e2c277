package vscode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// request is one prompt with its response, as VS Code stores it.
type request struct {
	RequestID         wire.Text    `json:"requestId"`
	Message           message      `json:"message"`
	Timestamp         wire.Time    `json:"timestamp"`
	ResponseTimestamp wire.Time    `json:"responseTimestamp"`
	Response          responseList `json:"response"`
	Result            result       `json:"result"`
	VariableData      struct {
		Variables []variable `json:"variables"`
	} `json:"variableData"`
	ContentReferences []struct {
		Reference resource `json:"reference"`
	} `json:"contentReferences"`
	EditedFileEvents []fileEvent `json:"editedFileEvents"`

	ModelID  string `json:"modelId"`
	ModeInfo struct {
		Kind             string `json:"kind"`
		ModeInstructions struct {
			Name string `json:"name"`
		} `json:"modeInstructions"`
	} `json:"modeInfo"`
	Agent struct {
		ID string `json:"id"`
	} `json:"agent"`

	ModelState  modelState    `json:"modelState"`
	IsCanceled  bool          `json:"isCanceled"`
	OldestError *errorDetails `json:"responseErrorDetails"`

	ElapsedMS        float64      `json:"elapsedMs"`
	PromptTokens     *int64       `json:"promptTokens"`
	CompletionTokens *int64       `json:"completionTokens"`
	ModelTotals      []modelTotal `json:"modelTotals"`
	Credits          *float64     `json:"copilotCredits"`
	SessionCredits   *float64     `json:"sessionCopilotCredits"`

	Vote            *int           `json:"vote"`
	Confirmation    wire.Text      `json:"confirmation"`
	SystemInitiated bool           `json:"isSystemInitiated"`
	SystemLabel     wire.Text      `json:"systemInitiatedLabel"`
	Hidden          bool           `json:"hiddenFromTranscript"`
	PromptHidden    bool           `json:"requestHiddenFromTranscript"`
	RemoveOnSend    jsontext.Value `json:"shouldBeRemovedOnSend"`
	OldRemoveOnSend bool           `json:"isHidden"`
}

type result struct {
	Error   *errorDetails `json:"errorDetails"`
	Timings *struct {
		TotalElapsed float64 `json:"totalElapsed"`
	} `json:"timings"`
	Metadata metadata `json:"metadata"`
	Usage    struct {
		PromptTokens     *int64 `json:"promptTokens"`
		CompletionTokens *int64 `json:"completionTokens"`
	} `json:"usage"`

	present bool
}

// UnmarshalJSONFrom notes that there is a result, which ends a turn in old files.
func (r *result) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	type fields result
	r.present = dec.PeekKind() == '{'
	return json.UnmarshalDecode(dec, (*fields)(r))
}

type errorDetails struct {
	Message wire.Text `json:"message"`
	Code    wire.Text `json:"code"`
}

type modelTotal struct {
	Model        string `json:"model"`
	InputTokens  *int64 `json:"inputTokens"`
	CachedTokens int64  `json:"cachedTokens"`
	OutputTokens *int64 `json:"outputTokens"`
}

type modelState struct {
	Value       *int      `json:"value"`
	CompletedAt wire.Time `json:"completedAt"`
}

var modelStates = map[int]chat.State{0: chat.Running, 1: chat.Complete, 2: chat.Cancelled, 3: chat.Failed, 4: chat.Waiting}

func (s modelState) state() chat.State {
	if s.Value == nil {
		return ""
	}
	return modelStates[*s.Value]
}

func (s modelState) finished() bool {
	return s.state() == chat.Complete || s.state() == chat.Cancelled || s.state() == chat.Failed
}

// message is a prompt: an object, or in the oldest files a string.
type message struct {
	Text  wire.Text `json:"text"`
	Parts []struct {
		Text wire.Text `json:"text"`
	} `json:"parts"`
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (m *message) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return m.Text.UnmarshalJSONFrom(dec)
	}
	type fields message
	return json.UnmarshalDecode(dec, (*fields)(m))
}

// pieces returns, for a message that has lost its text, what is left of it. That
// is not the prompt as typed, so it goes along as an attachment.
func (m message) pieces() []chat.Attachment {
	var text strings.Builder
	for _, part := range m.Parts {
		text.WriteString(string(part.Text))
	}
	if m.Text != "" || strings.TrimSpace(text.String()) == "" {
		return nil
	}
	return []chat.Attachment{{Kind: "prompt", Name: "Pieces of the prompt", Text: text.String()}}
}

var agentModes = map[string]string{
	"github.copilot.default": "ask", "github.copilot.editingSession": "edit", "github.copilot.editsAgent": "agent",
}

func (r *request) turn() chat.Turn {
	answer := buildAnswer(r)
	turn := chat.Turn{
		ID:          string(r.RequestID),
		Time:        chat.Time(cmp.Or(r.Timestamp, r.ResponseTimestamp)),
		Prompt:      string(r.Message.Text),
		Parts:       answer.parts,
		Attachments: append(r.Message.pieces(), attachmentsOf(r.VariableData.Variables)...),
		Model:       r.model(answer.autoModel),
		Mode:        cmp.Or(r.ModeInfo.ModeInstructions.Name, r.ModeInfo.Kind, agentModes[r.Agent.ID]),
		Usage:       r.usage(),
		Billing:     r.billing(),
		DurationMS:  int64(r.ElapsedMS),
		Labels:      r.labels(),
		Trace:       chat.Provenance{Response: r.Result.Metadata.ResponseID},
	}
	if turn.DurationMS == 0 && r.Result.Timings != nil {
		turn.DurationMS = int64(r.Result.Timings.TotalElapsed)
	}
	turn.State, turn.Error = r.outcome()
	return turn
}

// model prefers the user's choice, since the resolved name can be that of a
// deployment. Only for auto does it say more.
func (r *request) model(autoModel string) string {
	chosen := strings.TrimPrefix(strings.TrimPrefix(r.ModelID, "github.copilot-chat/"), "copilot/")
	if chosen == "" || chosen == "auto" {
		return cmp.Or(autoModel, r.Result.Metadata.ResolvedModel, chosen)
	}
	return chosen
}

func (r *request) outcome() (chat.State, string) {
	state, failure := r.ModelState.state(), cmp.Or(r.Result.Error, r.OldestError)
	switch {
	case r.IsCanceled || (failure != nil && failure.Code == "canceled"):
		return chat.Cancelled, ""
	case failure != nil:
		return chat.Failed, string(cmp.Or(failure.Message, failure.Code, "The request failed."))
	case state != "":
		return state, ""
	case r.Result.present || (len(r.Response) > 0 && r.Response[0].bare):
		return chat.Complete, ""
	}
	return chat.Running, ""
}

func (t modelTotal) usage() chat.Usage {
	return chat.Usage{InputTokens: t.InputTokens, OutputTokens: t.OutputTokens}.WithCached(t.CachedTokens, 0)
}

// billing leaves the totals of a single model to the turn's, since they may name a deployment.
func (r *request) billing() (billing chat.Billing) {
	if len(r.ModelTotals) < 2 {
		return billing
	}
	for _, total := range r.ModelTotals {
		billing = billing.With(chat.Share{Model: total.Model, Usage: total.usage()})
	}
	return billing
}

func (r *request) usage() chat.Usage {
	var totals chat.Usage
	for _, total := range r.ModelTotals {
		totals = totals.Plus(total.usage())
	}
	usage := chat.Usage{
		InputTokens:  cmp.Or(totals.InputTokens, r.PromptTokens, r.Result.Metadata.PromptTokens, r.Result.Usage.PromptTokens),
		OutputTokens: cmp.Or(totals.OutputTokens, r.CompletionTokens, r.Result.Metadata.OutputTokens, r.Result.Usage.CompletionTokens),
		CachedTokens: totals.CachedTokens,
		Credits:      r.Credits,
	}
	// Only the totals cover every call. The other counts are the last call's, or a sum that leaves out subagents.
	usage.AtLeast = totals.InputTokens == nil && cmp.Or(usage.InputTokens, usage.OutputTokens) != nil && r.calledModelAgain()
	return usage
}

// calledModelAgain reports whether the turn took more than one model call, as each use of a tool does.
func (r *request) calledModelAgain() bool {
	return len(r.Result.Metadata.Rounds) > 1 ||
		slices.ContainsFunc(r.Response, func(part *responsePart) bool { return part.Kind == toolKind })
}

func (r *request) labels() []string {
	var labels []string
	for _, label := range []struct {
		name    string
		applies bool
	}{
		{chat.LabelAutomatic, r.SystemInitiated},
		{chat.LabelConfirmation, r.Confirmation != ""},
		{chat.LabelHidden, r.Hidden || r.PromptHidden},
		{chat.LabelUndone, r.OldRemoveOnSend || r.RemoveOnSend.Kind() == '{'},
		{chat.LabelLiked, r.Vote != nil && *r.Vote == 1},
		{chat.LabelDisliked, r.Vote != nil && *r.Vote == 0},
	} {
		if label.applies {
			labels = append(labels, label.name)
		}
	}
	return labels
}

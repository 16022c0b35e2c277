package codex

import (
	"cmp"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/wire"
)

// calls finds the calls that later lines are about. A command can end in a later turn.
type calls struct {
	byID map[string]*step
	// running holds the commands that went on in the background, by the number of their terminal.
	running map[string]*step
	// children holds the call that started each subagent, by its name.
	children map[string]*step
	// script is the turn's last script. What it calls is reported under ids that the model never used.
	script *step
}

func newCalls() calls {
	return calls{byID: map[string]*step{}, running: map[string]*step{}, children: map[string]*step{}}
}

// request takes a call that the model made.
func (r *rollout) request(p *payload) {
	t, id := r.working(), cmp.Or(p.CallID, p.ID)
	call := r.calls.byID[id]
	if call == nil || call.requested {
		call = r.add(t, chat.Part{Type: chat.ToolPart, ID: id, Outcome: chat.OutcomeUnfinished})
	}
	if id != "" {
		r.calls.byID[id] = call
	}
	call.requested, call.Started, call.folder = true, r.now, r.thread.folder
	call.Name, call.Input = cmp.Or(p.Name, strings.TrimSuffix(p.Type, "_call")), cmp.Or(string(p.Arguments), p.Input, string(p.Action))
	if strings.HasPrefix(p.Namespace, "mcp__") {
		call.Name = strings.TrimSuffix(p.Namespace, "__") + "__" + call.Name
	}
	// The model's provider runs these, so nothing comes back.
	if p.Type == "web_search_call" || p.Type == "image_generation_call" {
		call.Outcome = ""
	}
	if !r.task.open {
		t.State = chat.Running
	}
	t.opening, r.tally.Text = cmp.Or(t.opening, id), r.tally.Text+len(call.Input)
	r.calls.describe(call)
}

// respond takes what the model got back from a call.
func (r *rollout) respond(p *payload) {
	call := r.calls.byID[p.CallID]
	if call == nil {
		return
	}
	output := resultOf(p.Output.text(""))
	r.tally.Text += len(output.text)
	if call.Outcome == chat.OutcomeUnfinished {
		call.Outcome = output.outcome(call)
	}
	call.Output, call.DurationMS = cmp.Or(call.Output, output.text), cmp.Or(call.DurationMS, output.millis)
	switch {
	case call.polls != nil:
		call.polls.ExitCode = cmp.Or(call.polls.ExitCode, output.exitCode)
	case call.Kind == chat.KindTerminal:
		call.ExitCode = cmp.Or(call.ExitCode, output.exitCode)
		if output.terminal != "" {
			r.calls.running[output.terminal] = call
		}
	case call.Name == "spawn_agent":
		r.calls.spawned(call)
	case call.questions != nil:
		call.answered()
	}
	if call.patch != "" && !call.reported && !call.Failed() && call.Outcome == "" && strings.Contains(output.text, "Success. Updated") {
		call.edits = patchEdits(call.patch, call.folder)
	}
}

// spawned notes which subagent a call started.
func (c *calls) spawned(call *step) {
	started := wire.Loose[struct {
		ID   string `json:"agent_id"`
		Name string `json:"task_name"`
	}]([]byte(call.Output))
	if started.ID+started.Name == "" {
		return
	}
	call.Child, call.Output = cmp.Or(call.Child, started.ID), ""
	c.children[chat.BaseName(started.Name)] = call
}

// callReport takes an event or an item that says how a call ended.
func (r *rollout) callReport(p *payload) {
	switch p.Type {
	case "exec_command_end", "CommandExecution":
		if string(p.Source) == `"user_shell"` || string(p.Source) == `"unified_exec_interaction"` {
			return // other records have these
		}
		call := r.reported(p, "exec_command")
		call.folder = cmp.Or(chat.ParseURI(p.Cwd).FilePath(), call.folder, r.thread.folder)
		call.Kind, call.Command = chat.KindTerminal, cmp.Or(call.Command, p.Command.line())
		call.Output, call.DurationMS = cmp.Or(p.Printed, call.Output), cmp.Or(p.Took.millis(), call.DurationMS)
		r.tally.Text += len(p.Printed)
		if call.Outcome != chat.OutcomeDenied {
			call.ExitCode = p.ExitCode
		}
	case "patch_apply_end", "FileChange":
		call := r.reported(p, "apply_patch")
		call.Kind, call.reported, call.edits = cmp.Or(call.Kind, chat.KindWrite), true, nil
		if call.Outcome == "" {
			call.edits = changeEdits(p.Changes, r.thread.folder)
			r.tally.Add(&chat.Turn{Parts: call.edits})
			r.tally.Turns--
		}
	case "mcp_tool_call_end", "McpToolCall", "WebSearch":
		r.remoteReport(p)
	case "collab_agent_spawn_end", "sub_agent_activity", "SubAgentActivity", "CollabAgentToolCall":
		if call := r.calls.byID[cmp.Or(p.CallID, p.EventID, p.ID)]; call != nil && call.Kind == chat.KindSubagent {
			call.Child = cmp.Or(append([]string{p.NewThread, p.Thread, call.Child}, p.Receivers...)...)
		}
	}
}

// remoteReport takes the end of a call to a server, which the model's own records describe unless a script made it.
func (r *rollout) remoteReport(p *payload) {
	name, known := "web_search", r.calls.byID[cmp.Or(p.CallID, p.ID)] != nil
	if p.Tool != "" {
		name = "mcp__" + p.Server + "__" + p.Tool
	}
	if known || (r.calls.script != nil && strings.HasPrefix(p.ID, "exec-")) {
		call := r.reported(p, name)
		call.Input, call.Output = cmp.Or(call.Input, string(p.Arguments), p.Query), cmp.Or(call.Output, string(p.Error))
	}
}

var outcomes = map[string]string{"failed": chat.OutcomeFailed, "declined": chat.OutcomeDenied}

// reported returns the call that a report is about, with its outcome. It adds one that the model has not been seen to make.
func (r *rollout) reported(p *payload, name string) *step {
	id := cmp.Or(p.CallID, p.ID)
	call := r.calls.byID[id]
	if call == nil {
		part := chat.Part{Type: chat.ToolPart, ID: id, Name: name}
		if script := r.calls.script; script != nil {
			call = &step{Part: part}
			script.inner, r.tally.Parts = append(script.inner, call), r.tally.Parts+1
		} else {
			call = r.add(r.working(), part)
		}
		r.calls.byID[id] = call
	}
	call.Outcome = outcomes[string(p.Status)]
	if call.Outcome == "" && p.Success != nil && !*p.Success {
		call.Outcome = chat.OutcomeFailed
	}
	return call
}

// result is a tool's output, without what Codex put before it for the model.
type result struct {
	text, terminal string
	exitCode       *int
	millis         int64
	failed         bool
}

// resultOf reads the forms of every release: JSON, or lines of facts up to one that says "Output:".
func resultOf(output string) result {
	if strings.HasPrefix(output, `{"output":`) {
		wrapped := wire.Loose[struct {
			Output   string `json:"output"`
			Metadata *struct {
				ExitCode *int    `json:"exit_code"`
				Seconds  float64 `json:"duration_seconds"`
			} `json:"metadata"`
		}]([]byte(output))
		if facts := wrapped.Metadata; facts != nil {
			return result{text: wrapped.Output, exitCode: facts.ExitCode, millis: int64(facts.Seconds * 1e3)}
		}
	}
	end := strings.Index(output[:min(len(output), maxFacts)], "\nOutput:")
	if end < 0 || !strings.Contains(output[:end], "Wall time") {
		return result{text: output}
	}
	read := result{text: strings.TrimPrefix(output[end+len("\nOutput:"):], "\n"), failed: strings.HasPrefix(output, "Script failed")}
	for line := range strings.SplitSeq(output[:end], "\n") {
		label, value := "", strings.TrimSuffix(line, " seconds")
		if space := strings.LastIndexByte(value, ' '); space > 0 {
			label, value = strings.TrimSuffix(value[:space], ":"), value[space+1:]
		}
		switch number, err := strconv.ParseFloat(value, 64); {
		case err != nil:
		case label == "Exit code" || label == "Process exited with code":
			read.exitCode = new(int(number))
		case label == "Wall time":
			read.millis = int64(number * 1e3)
		case label == "Process running with session ID":
			read.terminal = value
		}
	}
	return read
}

// maxFacts is how far into an output the facts before it reach, in bytes.
const maxFacts = 300

var (
	refusal = lazyregexp.New(`^.*(rejected by (the )?user|patch rejected|reject command)`)
	failure = lazyregexp.New(`^(apply_patch verification failed|failed to parse function arguments|unsupported (custom tool )?call|` +
		`(exec_command|write_stdin|tool call|collab spawn) (failed|error)|failed in sandbox|execution error)`)
)

// outcome tells how a call went from what it gave back, as the record has no status.
func (r result) outcome(call *step) string {
	start := r.text[:min(len(r.text), maxFacts)]
	switch {
	case r.exitCode != nil && *r.exitCode != 0 && call.Kind == chat.KindWrite, r.failed:
		return chat.OutcomeFailed
	case r.exitCode != nil || r.terminal != "":
		return ""
	case strings.Contains(start, "rejected") && refusal.MatchString(start):
		return chat.OutcomeDenied
	case strings.HasPrefix(start, "aborted"):
		return chat.OutcomeUnfinished
	case failure.MatchString(start), call.Kind == chat.KindWrite && !strings.Contains(start, "Success"):
		return chat.OutcomeFailed
	}
	return ""
}

// Package resume tells how to go on with a session: in its own agent, or through a handoff in any.
package resume

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/export"
	"cce/engine/home"
	"cce/engine/lazyregexp"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/shell"
	"cce/engine/source"
	"cce/engine/source/agent"
)

// Service answers from the catalog, and starts nothing.
type Service struct {
	Home     *home.Home
	Sessions *query.Sessions
}

// Request names a session, and where to go on with it.
type Request struct {
	Session string `param:"id"`
	// In is the id of an agent that is to get a handoff. If it is empty, the session's own continues it.
	In string `query:"in"`
	// MaxBytes bounds the handoff; by default to DefaultBytes.
	MaxBytes int `query:"max_bytes"`
}

// The sizes of a handoff. The largest is still one argument of a command on any Unix.
const (
	DefaultBytes = 6000
	leastBytes   = 1500
	mostBytes    = 100_000
)

// Get returns the command, and the handoff if one is asked for.
func (s *Service) Get(ctx context.Context, request Request) (resume result.Resume, err error) {
	if size := request.MaxBytes; size != 0 && (size < leastBytes || size > mostBytes) {
		return resume, reply.Errorf(reply.BadRequest, "A handoff takes %s to %s bytes, not %d.",
			result.Number(leastBytes), result.Number(mostBytes), size)
	}
	summary, err := s.Sessions.Find(ctx, request.Session)
	if err != nil {
		return resume, err
	}
	session := summary.Stored
	session.ArchiveOnly, session.Workspace = summary.ArchiveOnly, summary.Workspace
	resume = result.Resume{
		SessionID: session.ID, Title: export.MaskedTitle(summary.Title), Folder: session.Workspace.Folder(),
		Agent: cmp.Or(strings.ToLower(strings.TrimSpace(request.In)), session.Agent), Notes: []string{},
	}
	var resumer agent.Resumer
	resumer, resume.Choices = resumerOf(resume.Agent)
	resume.AgentName = source.AgentName(resume.Agent)
	var launch agent.Launch
	switch {
	case request.In == "":
		launch = s.ownLaunch(resumer, session, &resume)
	case resumer == nil:
		return result.Resume{}, unknownAgent(request.In, resume.Choices)
	default:
		if launch, err = s.handOver(ctx, resumer, cmp.Or(request.MaxBytes, DefaultBytes), &resume); err != nil {
			return result.Resume{}, err
		}
	}
	s.spell(launch, session.Workspace, &resume)
	return resume, nil
}

// resumerOf returns the agent with an id, if a chat can be taken up in it, and all of which that is true.
func resumerOf(id string) (found agent.Resumer, all []result.AgentChoice) {
	for _, a := range source.Agents() {
		resumer, ok := a.(agent.Resumer)
		if !ok {
			continue
		}
		all = append(all, result.AgentChoice{ID: a.Info().ID, Name: a.Info().Name})
		if a.Info().ID == id {
			found = resumer
		}
	}
	return found, all
}

func unknownAgent(name string, choices []result.AgentChoice) error {
	ids := make([]string, len(choices))
	for i, choice := range choices {
		ids[i] = choice.ID
	}
	return reply.Errorf(reply.BadRequest, "There is no agent %q to go on in: use %s.", name, strings.Join(ids, ", "))
}

// readByCmd matches what cmd.exe would act on. On Windows, most agents start through a batch file, whatever the shell.
var readByCmd = lazyregexp.New(`["%&|<>^!()]`)

// staysText reports whether a program would take an id, which may come from anyone's export, for just that.
func (s *Service) staysText(id string) bool {
	return !strings.HasPrefix(id, "-") && !strings.ContainsFunc(id, unicode.IsControl) && (!s.onWindows() || !readByCmd.MatchString(id))
}

func (s *Service) onWindows() bool { return s.Home.Config.Env.OS == "windows" }

func (s *Service) ownLaunch(resumer agent.Resumer, session chat.Session, resume *result.Resume) agent.Launch {
	const instead = " A handoff starts a new chat from it."
	switch {
	case resumer == nil:
		return agent.Launch{Note: "No program takes up a chat of " + resume.AgentName + "." + instead}
	case !s.staysText(session.ID):
		return agent.Launch{Note: "This session's id cannot be given to a program." + instead}
	case !slices.ContainsFunc(session.Sources, func(from chat.Source) bool { return from.Machine == "" }):
		resume.Notes = append(resume.Notes, "This chat was on another machine, so "+resume.AgentName+" may not find it here."+instead)
		resume.Blocked = true
	case session.ArchiveOnly:
		resume.Notes = append(resume.Notes, "Only CCE still has this chat, so "+resume.AgentName+" may not find it."+instead)
		resume.Blocked = true
	}
	return resumer.Resume(session)
}

func (s *Service) handOver(ctx context.Context, to agent.Resumer, size int, resume *result.Resume) (agent.Launch, error) {
	shown, err := s.Sessions.Show(ctx, resume.SessionID)
	if err != nil {
		return agent.Launch{}, err
	}
	shown.Session.Superseded = nil
	resume.MaxBytes = size
	if resume.Handoff, err = handoff(export.Masked(shown.Session), source.AgentName(shown.Session.Agent), size); err != nil {
		return agent.Launch{}, err
	}
	switch {
	case !s.onWindows():
		return to.Start(resume.Handoff), nil
	case !s.staysText(resume.SessionID):
		return agent.Launch{Note: "Paste the handoff into a new chat."}, nil
	}
	// A batch file cannot be given several lines, so there the agent fetches them.
	fetch := shell.PowerShell.Line("cce", "resume", resume.SessionID, "--in", resume.Agent, "--print")
	return to.Start("Run " + fetch + " to read a handoff from an earlier chat, and then continue its work."), nil
}

// spell puts a launch in the words of this system's shell.
func (s *Service) spell(launch agent.Launch, workspace chat.Workspace, resume *result.Resume) {
	if launch.Note != "" {
		resume.Notes = append(resume.Notes, launch.Note)
	}
	if launch.Words == nil {
		return
	}
	language := shell.Of(s.Home.Config.Env.OS)
	resume.Words, resume.Command = launch.Words, language.Line(launch.Words...)
	resume.Line = resume.Command
	resume.Blocked = resume.Blocked || (s.onWindows() && slices.ContainsFunc(launch.Words, actsInCmd))
	switch {
	case launch.Anywhere:
	case resume.Folder == "":
		resume.Notes = append(resume.Notes, "The chat's folder is unknown: run the command in the project.")
	default:
		resume.Dir, resume.Line = resume.Folder, language.In(resume.Folder, resume.Command)
		// CCE may run on the remote machine itself.
		if !discover.IsDir(resume.Folder) {
			where := cmp.Or(source.RemoteKind(workspace), "another machine")
			resume.Notes, resume.Blocked = append(resume.Notes, "The folder is not here: it has moved, or is on "+where+"."), true
		}
	}
}

// actsInCmd is true of a word that would end a batch file's command.
func actsInCmd(word string) bool { return strings.ContainsAny(word, `"&|<>^`) }

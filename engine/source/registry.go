package source

import (
	"cmp"
	"io"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/claudecode"
	"cce/engine/source/cline"
	"cce/engine/source/codex"
	"cce/engine/source/copilotcli"
	"cce/engine/source/cursor"
	"cce/engine/source/exported"
	"cce/engine/source/gemini"
	"cce/engine/source/opencode"
	"cce/engine/source/raven"
	"cce/engine/source/roo"
	"cce/engine/source/vscode"
)

// agents is the registry. The first gets a named folder that no agent is sure of, and a file that no parser knows.
var agents = newRegistry(
	vscode.Agent{},
	copilotcli.Agent{},
	codex.Agent{},
	opencode.Agent{},
	cursor.Agent{},
	cline.Agent{},
	roo.Agent{},
	raven.Agent{},
	claudecode.Agent{},
	gemini.Agent{},
)

// registry holds agents, and all their parsers and formats.
type registry struct {
	all     []agent.Agent
	parsers []agent.Parser
	formats map[chat.Format]agent.Format
}

func newRegistry(all ...agent.Agent) registry {
	r := registry{all: all, formats: map[chat.Format]agent.Format{}}
	r.parsers = []agent.Parser{{Parse: r.readExport, Recognises: exported.IsReply, Keys: []string{"aliases", "turns", "sessions"}}}
	for _, a := range all {
		r.parsers = append(r.parsers, a.Parsers()...)
		for name, format := range a.Formats() {
			format.Agent = a.Info().ID
			r.formats[name] = format
		}
	}
	return r
}

// readExport reads CCE's own export. One that names no agent is of the agent whose format it names.
func (r registry) readExport(text io.Reader, options Options) (chat.Reading, error) {
	reading, err := exported.Read(text, options)
	if err == nil {
		reading.Agent = cmp.Or(reading.Agent, r.formats[reading.Origin.Format].Agent)
	}
	return reading, err
}

// Agents returns the agents, in the order that they are listed in.
func Agents() []agent.Agent { return agents.all }

// AgentName returns what people call the agent with an id.
func AgentName(id string) string {
	for _, a := range agents.all {
		if info := a.Info(); info.ID == id {
			return info.Name
		}
	}
	return id
}

// FindAgents returns the id of the agent that text names, in any case and by its id or its name.
// Failing that it returns those that start so, and * is any text.
func FindAgents(text string) (ids []string) {
	for _, pattern := range []string{text, text + "*"} {
		matches := chat.Wildcard(pattern)
		for _, a := range agents.all {
			if info := a.Info(); matches(info.ID) || matches(info.Name) {
				ids = append(ids, info.ID)
			}
		}
		if ids != nil {
			break
		}
	}
	return ids
}

// Describe returns what its agent states about a format. It is zero for an unknown one.
func Describe(format chat.Format) agent.Format { return agents.formats[format] }

// AgentAndRole returns whose file a reading is of, and its part in the session. Both are empty for an unreadable one.
func AgentAndRole(reading chat.Reading) (id, role string) {
	format := Describe(reading.Format)
	switch id = cmp.Or(reading.Agent, format.Agent); {
	case id == "":
		return "", ""
	case reading.IsChild():
		return id, chat.RoleChild
	case format.Metadata:
		return id, chat.RoleMetadata
	case format.Supplement:
		return id, chat.RoleSupplement
	}
	return id, chat.RoleMain
}

// Withhold returns a function that copies a file without some turns of its reading, if its format can hold another session's.
func Withhold(reading chat.Reading, turnIDs []string) agent.CopyFunc {
	if withhold := Describe(reading.Format).Withhold; withhold != nil {
		return withhold(reading, turnIDs)
	}
	return func(io.Writer, io.Reader) (bool, error) { return false, nil }
}

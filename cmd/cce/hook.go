package main

// hookCommand only describes the command. Package early runs it without the parser, since
// a hook has to succeed whatever its arguments are.
type hookCommand struct {
	Event string `arg:"" optional:"" help:"The event, if stdin does not name it."`
	Agent string `help:"The agent whose protocol to speak, if it is not Copilot." placeholder:"AGENT"`
}

func (hookCommand) Help() string {
	return `It reads the event as JSON on stdin, and always exits with 0. cce setup installs it.

    echo '{"hook_event_name":"SessionStart","cwd":"/src/shop"}' | cce hook`
}

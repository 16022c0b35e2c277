// Command cce keeps a journal of your chats with coding agents, and serves a dashboard over it.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"cce/cmd/cce/internal/early"
	"cce/engine/exporter"
	"cce/engine/reply"
)

// options are the flags that every command takes.
type options struct {
	Home    string           `help:"Folder of the journal, the settings and the logs (default ~/.ck3raven)." env:"CCE_HOME" placeholder:"DIR"`
	Root    []string         `help:"Also look for chats in this folder. Can be repeated." sep:"none" placeholder:"DIR"`
	JSON    bool             `help:"Answer with one JSON reply." name:"json"`
	Version kong.VersionFlag `help:"Print the version."`
}

type commands struct {
	Options options `embed:""`

	Serve  serveCommand  `cmd:"" default:"withargs" help:"Serve the dashboard, and keep the journal up with your editors (the default)."`
	Sync   syncCommand   `cmd:"" help:"Read the chats that are new or have changed, and sync with the remote."`
	Import importCommand `cmd:"" help:"Read exported chats, folders of chats, or another CCE journal."`
	Remote remoteCommand `cmd:"" help:"Keep one journal on all your machines, through a folder or a bucket."`
	Status statusCommand `cmd:"" help:"Show what the journal holds and where chats were looked for."`

	Sessions sessionsCommand `cmd:"" group:"Read" help:"List sessions, the latest first."`
	Show     showCommand     `cmd:"" group:"Read" help:"Print a session."`
	Resume   resumeCommand   `cmd:"" group:"Read" help:"Go on with a session, in its own agent or another."`
	Search   searchCommand   `cmd:"" group:"Read" help:"Find turns and cards."`
	Meaning  meaningCommand  `cmd:"" group:"Read" help:"Turn search by meaning on or off, or show how it stands."`
	Why      whyCommand      `cmd:"" group:"Read" help:"Find the chat that wrote a file, a line or a commit."`
	Blame    blameCommand    `cmd:"" group:"Read" help:"Show the turn that wrote each line of a file."`
	Versions versionsCommand `cmd:"" group:"Read" help:"List the texts that a file had before and after the chats' edits, or get one back."`
	Commits  commitsCommand  `cmd:"" group:"Read" help:"List the commits that a session or a window led to, and what was never committed."`
	Files    filesCommand    `cmd:"" group:"Read" help:"List the files that chats edited or read."`
	Usage    usageCommand    `cmd:"" group:"Read" help:"Show what chats cost, the costliest sessions and the loops."`
	Prices   pricesCommand   `cmd:"" group:"Read" help:"List the prices that usage estimates with."`
	Recap    recapCommand    `cmd:"" group:"Read" help:"Write what was done, for a stand-up or a pull request."`
	Export   exportCommand   `cmd:"" group:"Read" help:"Write a session, a window or a search as a document."`

	Window    windowCommand    `cmd:"" group:"Organise" help:"Start, close and manage windows of work."`
	Tag       tagCommand       `cmd:"" group:"Organise" help:"Tag a session or a turn."`
	Retag     retagCommand     `cmd:"" group:"Organise" help:"Rename a tag everywhere, or merge it into another."`
	Moments   momentsCommand   `cmd:"" group:"Organise" help:"List tagged turns across windows."`
	Hide      hideCommand      `cmd:"" group:"Organise" help:"Take sessions off the session list and the timeline."`
	Bookmark  bookmarkCommand  `cmd:"" group:"Organise" help:"Bookmark a session or a turn."`
	Bookmarks bookmarksCommand `cmd:"" group:"Organise" help:"List bookmarks."`
	Rename    renameCommand    `cmd:"" group:"Organise" help:"Give a session a title of your own."`
	Action    actionCommand    `cmd:"" group:"Organise" help:"Keep a to-do list of follow-ups."`

	Card  cardCommand  `cmd:"" group:"Agents" help:"Keep knowledge cards, which your agents can read."`
	Ask   askCommand   `cmd:"" group:"Agents" help:"Ask your own model a question about your chats."`
	Setup setupCommand `cmd:"" group:"Agents" help:"Install the MCP server and the hooks in your agents, or start CCE at login."`
	MCP   mcpCommand   `cmd:"" group:"Agents" name:"mcp" help:"Serve the ck3_ tools on stdin and stdout. An editor runs this."`
	Hook  hookCommand  `cmd:"" group:"Agents" help:"Note an event of a chat. An editor runs this."`

	Doctor  doctorCommand  `cmd:"" group:"Maintain" help:"Check that chats are kept, and that your agents can reach them."`
	Verify  verifyCommand  `cmd:"" group:"Maintain" help:"Check every file and reference in the journal."`
	Repair  repairCommand  `cmd:"" group:"Maintain" help:"Recover what verify finds damaged."`
	Rebuild rebuildCommand `cmd:"" group:"Maintain" help:"Remake the cache from the journal."`
	Forget  forgetCommand  `cmd:"" group:"Maintain" help:"Remove a session from the journal for good."`
	Secrets secretsCommand `cmd:"" group:"Maintain" help:"List the credentials that chats hold, and redact them for good."`
	Scrub   scrubCommand   `cmd:"" group:"Maintain" help:"List what is stored but would be kept out today, and remove it."`

	Completion completionCommand `cmd:"" group:"Maintain" help:"Print the line that makes a shell complete cce's commands."`
}

const description = `CCE keeps your chats with Copilot and other coding agents safe and makes them useful.

A SESSION is an id, a unique start of one, or "last". A REF is SESSION or SESSION/TURN, where TURN may also be a number.

Examples:

    cce                               open the dashboard
    cce setup                         let your agents search your chats
    cce search refund after:30d       find a turn
    cce export last -o chat.md        save the latest session`

// gcPercent trades a little speed for a lower peak during a first sync.
const gcPercent = 70

// memoryGoal makes the collector work harder from this size on, which only a huge chat reaches.
const memoryGoal = 1 << 30

// main is not reached by a hook, which package early has run.
func main() {
	early.SetGCPercent(gcPercent)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryGoal)
	}
	os.Exit(execute(os.Args[1:]))
}

// forKong lets "help" and "version" stand for those flags, and keeps a search's -word from being
// taken for flags: with a space in front it is an argument, and the same to the query.
func forKong(args []string) []string {
	args = slices.Clone(args)
	if len(args) > 0 && (args[0] == "help" || args[0] == "version") {
		return append(args[1:], "--"+args[0])
	}
	for i := slices.Index(args, "search") + 1; i > 0 && i < len(args); i++ {
		if looksLikeFlag(args[i]) {
			args[i] = " " + args[i]
		}
	}
	return args
}

// looksLikeFlag reports whether a search's argument starts with a dash, yet is none of its flags.
func looksLikeFlag(arg string) bool {
	if name, long := strings.CutPrefix(arg, "--"); long {
		name, _, _ = strings.Cut(name, "=")
		return strings.ContainsAny(name, " \t\n")
	}
	return strings.HasPrefix(arg, "-") && arg != "-h"
}

func newParser(cli *commands) *kong.Kong {
	return kong.Must(cli, kong.Name("cce"), kong.Description(description), kong.Vars{"version": "cce " + version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
}

func execute(args []string) (exitCode int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first interrupt, a second one ends the process at once. Not so a second SIGTERM: timeout(1) sends two.
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })

	var cli commands
	parser := newParser(&cli)
	kongplete.Complete(parser, kongplete.WithPredictor("format", complete.PredictSet(exporter.Formats()...)))
	parsed, err := parser.Parse(forKong(args))
	a := &app{options: cli.Options, out: newPrinter(os.Stdout), errs: newPrinter(os.Stderr)}
	if err != nil {
		a.JSON = slices.Contains(args, "--json")
		return a.fail(reply.Begin(ctx, "cce", ""), reply.Errorf(reply.BadRequest, "%w. See cce --help.", err))
	}
	ctx = reply.Begin(ctx, parsed.Selected().FullPath(), "")
	parsed.BindTo(ctx, (*context.Context)(nil))
	if err := parsed.Run(a); err != nil {
		return a.fail(ctx, err)
	}
	return a.exitCode
}

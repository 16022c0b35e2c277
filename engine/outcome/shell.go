package outcome

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"cce/engine/chat"
)

// step is one command of a command line, without its redirections and what it is piped to.
type step struct {
	words []string
	// filtered means that its output went through a search, which may have hidden a failure.
	filtered bool
}

func (s step) text() string { return strings.Join(s.words, " ") }

// stepsOf splits a command line of sh or PowerShell, up to any here-document. Steps that only prepare the next are left out.
func stepsOf(line string) (steps []step) {
	var current step
	piped := false
	end := func() {
		if len(current.words) > 0 && !prepares(current.words) {
			steps = append(steps, current)
		}
		current, piped = step{}, false
	}
	words := shellWords(line)
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "&&" || word == "||" || word == ";" || word == "&":
			end()
		case word == "|":
			piped = true
		case piped:
			current.filtered = current.filtered || word == "grep" || word == "rg" || word == "Select-String"
		case strings.HasPrefix(word, "<<"):
			current.words = append(current.words, word)
			end()
			return append(steps, stepsOf(afterHereDocument(line, word, words[i+1:]))...)
		case strings.HasPrefix(strings.TrimLeft(word, "12&*"), ">"):
			if strings.HasSuffix(word, ">") {
				i++
			}
		default:
			current.words = append(current.words, word)
		}
	}
	end()
	return steps
}

// afterHereDocument returns what a command line has after the here-document that opener starts.
func afterHereDocument(line, opener string, rest []string) string {
	name := strings.Trim(opener, `<-'"`)
	if name == "" && len(rest) > 0 {
		name = strings.Trim(rest[0], `'"`)
	}
	_, after, _ := strings.Cut(line, "\n"+name+"\n")
	return after
}

// shellWords returns words with their quotes, and operators as words of their own. A line break is ";".
// It stops at the end of a line that starts a here-document.
func shellWords(line string) (words []string) {
	start, quote, document := 0, byte(0), false
	cut := func(end, next int) {
		if end > start {
			words = append(words, line[start:end])
			document = document || strings.HasPrefix(line[start:end], "<<")
		}
		start = next
	}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			} else if quote == '"' && strings.HasPrefix(line[i:], `\"`) {
				i++
			}
		case c == '"' || c == '\'':
			quote = c
		case strings.HasPrefix(line[i:], "\\\n"):
			cut(i, i+2)
			i++
		case c == ' ' || c == '\t' || c == '\r':
			cut(i, i+1)
		case c == '\n' || c == ';':
			cut(i, i+1)
			if c == '\n' && document {
				return words
			}
			words = append(words, ";")
		case c == '&' && ((i > 0 && line[i-1] == '>') || strings.HasPrefix(line[i:], "&>")):
		case c == '&' || c == '|':
			size := 1
			if i+1 < len(line) && line[i+1] == c {
				size = 2
			}
			cut(i, i+size)
			words, i = append(words, line[i:i+size]), i+size-1
		}
	}
	cut(len(line), len(line))
	return words
}

// among reports whether word is one of a list that has a space before and after each.
func among(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

const (
	preparers = " cd pushd popd set-location export source . set unset echo printf sleep clear true write-host "
	lookups   = " ls dir cat head tail less sed awk grep egrep rg ag find fd tree which where type command test [ [[ diff cmp stat " +
		"file wc du pwd ps pgrep pkill lsof jq nl get-content get-childitem get-command select-string test-path "
	gitLookups = " status log diff show grep rev-parse ls-files blame describe config check-ignore "
	launchers  = " sudo time env timeout nohup npx bunx uv uvx poetry pipenv pdm bundle exec run python python3 py dlx "
	scripters  = " npm pnpm yarn bun deno make just task go cargo dotnet mvn mvnw gradle gradlew swift mix rake flutter dart zig bazel " +
		"composer sbt stack cabal rails node manage.py "
	testers  = " pytest unittest jest vitest mocha rspec phpunit tox nox ctest playwright cypress gotestsum bats "
	builders = " tsc eslint biome ruff mypy pyright flake8 pylint golangci-lint staticcheck rubocop shellcheck cmake ninja " +
		"msbuild xcodebuild javac gcc g++ clang rustc "
	buildTasks = " build lint vet check clippy typecheck type-check compile package assemble analyze all "
	// selectors are the options that choose among tests, and outputs those whose value chooses nothing.
	selectors = " -k -t -m -run --grep -g --filter --testnamepattern --tests "
	outputs   = " -o -p -n -j -c --output --reporter --config -timeout --timeout -count --tb "
)

func program(word string) string {
	name := strings.ToLower(chat.BaseName(strings.Trim(word, `"'(`)))
	for _, ending := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}

func prepares(words []string) bool {
	assigns := func(word string) bool { return strings.Contains(word, "=") }
	return among(preparers, program(words[0])) || words[0][0] == '#' || words[0][0] == '$' ||
		!slices.ContainsFunc(words, func(word string) bool { return !assigns(word) })
}

func (s step) isLookup() bool {
	name := program(s.words[0])
	return among(lookups, name) || (name == "git" && len(s.words) > 1 && among(gitLookups, s.words[1]))
}

// check is a run of tests, a build or a linter.
type check struct {
	kind, tool string
	// targets is what the run was narrowed to. It is empty for a run of everything.
	targets []string
}

// check returns what a step tests or builds. Its kind is empty if it does neither.
func (s step) check() check {
	words := s.words
	for len(words) > 1 && (among(launchers, program(words[0])) || strings.ContainsAny(words[0][:1], "-0123456789") ||
		strings.Contains(words[0], "=")) {
		words = words[1:]
	}
	name, args := program(words[0]), words[1:]
	switch {
	case among(testers, name), strings.HasPrefix(name, "test_"), among(" test.sh tests.sh run_tests.sh run-tests.sh ", name):
		return check{chat.CommandTest, name, targetsOf(args)}
	case among(builders, name):
		return check{chat.CommandBuild, name, targetsOf(args)}
	case !among(scripters, name):
		return check{}
	case name == "make" && len(args) == 0:
		return check{kind: chat.CommandBuild, tool: name}
	}
	for i, arg := range args {
		task := taskOf(name, arg)
		switch {
		case among(" test tests nextest verify ", task), among(testers, task):
			return check{chat.CommandTest, name + " " + arg, targetsOf(args[i+1:])}
		case arg[0] != '-' && (among(buildTasks, task) || among(builders, task)):
			return check{chat.CommandBuild, name + " " + arg, targetsOf(args[i+1:])}
		case arg[0] != '-' && !among(" run exec clean ", arg) && (i == 0 || args[i-1][0] != '-'):
			return check{}
		}
	}
	return check{}
}

// taskOf returns the word that says what a runner's argument does: "test" for npm's test:unit and for Gradle's :app:testDebug.
func taskOf(runner, arg string) string {
	if among(" gradle gradlew ", runner) {
		arg = arg[strings.LastIndex(arg, ":")+1:]
		if variant := strings.IndexFunc(arg, unicode.IsUpper); variant > 0 {
			arg = arg[:variant]
		}
	}
	task, _, _ := strings.Cut(strings.TrimPrefix(arg, "--"), ":")
	return task
}

func targetsOf(args []string) (targets []string) {
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		switch option = strings.ToLower(option); {
		case among(selectors, option) && joined:
			targets = append(targets, "="+strings.Trim(value, `"'`))
		case among(selectors, option) && i+1 < len(args):
			i++
			targets = append(targets, "="+strings.Trim(args[i], `"'`))
		case among(outputs, option) && !joined:
			i++
		case args[i][0] != '-' && !among(" run test check . ./... ", args[i]):
			targets = append(targets, path.Clean(strings.TrimSuffix(strings.ReplaceAll(strings.Trim(args[i], `"'`), `\`, "/"), "...")))
		}
	}
	return targets
}

// covers reports whether c runs all that other does.
func (c check) covers(other check) bool {
	if c.tool != other.tool {
		return false
	}
	var places, otherPlaces []string
	for _, target := range c.targets {
		if target[0] != '=' {
			places = append(places, target)
		} else if !slices.Contains(other.targets, target) {
			return false
		}
	}
	for _, target := range other.targets {
		if target[0] != '=' {
			otherPlaces = append(otherPlaces, target)
		}
	}
	// The same place may have been named from another folder.
	outside := func(inner string) bool {
		return !slices.ContainsFunc(places, func(outer string) bool {
			return strings.Contains("/"+strings.ReplaceAll(inner, "::", "/")+"/", "/"+strings.ReplaceAll(outer, "::", "/")+"/") ||
				strings.HasSuffix(outer, "/"+inner)
		})
	}
	return len(places) == 0 || (len(otherPlaces) > 0 && !slices.ContainsFunc(otherPlaces, outside))
}

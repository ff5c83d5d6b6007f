package tape

import (
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/secret"
)

// A Kind is a sort of thing that an answer depends on. Kinds are stored, so
// they never change.
type Kind string

// The kinds that hold one digest.
const (
	Prompt       Kind = "prompt"
	FollowUps    Kind = "follow_ups"
	History      Kind = "history"
	Instructions Kind = "instructions"
	Follow       Kind = "follow"
	Shell        Kind = "shell"
	Abilities    Kind = "abilities"
	Generation   Kind = "generation"
	Workspace    Kind = "workspace"
	Criteria     Kind = "criteria"
	Output       Kind = "output"
	Observed     Kind = "observed"
	Reference    Kind = "reference"
	Images       Kind = "images"
	Checks       Kind = "checks"
	Matcher      Kind = "matcher"
	Setup        Kind = "setup"
	Effort       Kind = "effort"
	// RunEffort is the effort that the run names. One that names none replays any.
	RunEffort   Kind = "run_effort"
	JudgeEffort Kind = "judge_effort"

	SimulatedUser Kind = "user"

	agentModel Kind = "model"
	judgeModel Kind = "judge_model"
)

// The kinds that hold a [Listing].
const (
	AgentSettings Kind = "settings"
	JudgeSettings Kind = "judge_settings"
	Descriptions  Kind = "descriptions"
	Listings      Kind = "listings"
	Bodies        Kind = "bodies"
	SkillFiles    Kind = "skill_files"
	Fixtures      Kind = "fixtures"
	ProjectFiles  Kind = "project_files"
	Files         Kind = "files"
	Repository    Kind = "repository"
	JudgeFiles    Kind = "judge_files"
	FolderFiles   Kind = "folder"
	Executables   Kind = "executables"
	Programs      Kind = "programs"
	Stubs         Kind = "stubs"
	CaseEnv       Kind = "env"
	Variables     Kind = "variables"
	Vars          Kind = "vars"
	Source        Kind = "source"
	Tools         Kind = "tools"
	Answers       Kind = "answers"
)

// kinds says what people call each kind; a name follows one that ends in a
// space. Where version 1 knew the kind, this is the label that it stored.
var kinds = map[Kind]struct {
	label    string
	version1 bool
}{
	Prompt:        {"the prompt", true},
	FollowUps:     {"the list of follow-ups", true},
	Instructions:  {"the text of the instructions", true},
	Follow:        {"the skill to follow", true},
	Shell:         {"leave to use the shell", true},
	Workspace:     {"the kind of workspace", true},
	Criteria:      {"the list of criteria", true},
	Output:        {"the output to grade", true},
	Reference:     {"the expected output", true},
	JudgeEffort:   {"the judge's effort", true},
	RunEffort:     {"the effort that the run names", true},
	agentModel:    {"the model in the eval file", true},
	judgeModel:    {"the judge's model in the eval file", true},
	AgentSettings: {"the agent's setting ", true},
	JudgeSettings: {"the judge's setting ", true},
	Descriptions:  {"the description of skill ", true},
	Listings:      {"the listing of skill ", true}, // version 1 listed every skill alike
	SkillFiles:    {"the skill's file ", true},
	Fixtures:      {"the fixture ", true},
	ProjectFiles:  {"the project's file ", true},
	Files:         {"the file ", true},

	SimulatedUser: {label: "the simulated user"},

	History:     {label: "the earlier conversation"},
	Observed:    {label: "the list of tool calls in the agent's requests"},
	Images:      {label: "an image or other binary file of the case"},
	Abilities:   {label: "what the agent may do"},
	Generation:  {label: "what the eval file asks of the model"},
	Checks:      {label: "the eval file"},
	Matcher:     {label: "the check"},
	Effort:      {label: "the agent's effort"},
	Bodies:      {label: "the body of skill "},
	Repository:  {label: "for a recorded check, "},
	JudgeFiles:  {label: "the judge's file "},
	FolderFiles: {label: "the folder's file "},
	Executables: {label: "leave to execute "},
	Programs:    {label: "the program "},
	Stubs:       {label: "the stub for "},
	CaseEnv:     {label: "the case's variable "},
	Setup:       {label: "the setup"},
	Variables:   {label: "the variable "},
	Vars:        {label: "the value of "},
	Source:      {label: "the Go source "},
	Tools:       {label: "the tool "},
	Answers:     {label: "the list of answers of the tool "},
}

// Inputs fingerprint all that an answer depends on.
type Inputs map[Kind]string

// Text adds a digest of text, unless that is empty.
func (in Inputs) Text(kind Kind, text string) {
	if text != "" {
		in[kind] = digest.Of(text)
	}
}

// Texts adds a digest of each text that is not empty, by its name.
func (in Inputs) Texts(kind Kind, texts map[string]string) {
	l := Listing{}
	for name, text := range texts {
		if text != "" {
			l[name] = digest.Of(text)
		}
	}
	in.List(kind, l)
}

// List adds l to what in has of that kind. It is kept as one text, which
// recordings that have the same one store once.
func (in Inputs) List(kind Kind, l Listing) {
	if len(l) == 0 {
		return
	}
	all := listingOf(in[kind])
	for name, sum := range l {
		all[strings.ReplaceAll(secret.Mask(name), "\n", `\n`)] = sum
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		lines = append(lines, all[name]+" "+name)
	}
	in[kind] = strings.Join(lines, "\n")
}

// Merge adds the others to in.
func (in Inputs) Merge(others ...Inputs) {
	more := map[Kind]Listing{}
	for _, other := range others {
		for kind, value := range other {
			switch _, has := in[kind]; {
			case !has || !kind.listed():
				in[kind] = value
			case more[kind] == nil:
				more[kind] = listingOf(value)
			default:
				maps.Copy(more[kind], listingOf(value))
			}
		}
	}
	for kind, l := range more {
		in.List(kind, l)
	}
}

func (k Kind) listed() bool { return strings.HasSuffix(kinds[k].label, " ") }

// version1 returns those of the inputs that version 1 took into account.
func (in Inputs) version1() Inputs {
	known := maps.Clone(in)
	maps.DeleteFunc(known, func(kind Kind, _ string) bool { return !kinds[kind].version1 })
	return known
}

// changes says, in order, how now differs from in.
func (in Inputs) changes(now Inputs) (changes []string) {
	was, is := Listing{}, Listing{}
	for kind, value := range in {
		switch {
		case value == now[kind]:
		case strings.HasPrefix(value, foldedPrefix):
			changes = append(changes, kind.foldedChanges(value, now[kind])...)
		default:
			kind.spread(value, was)
		}
	}
	for kind, value := range now {
		if value != in[kind] && !strings.HasPrefix(in[kind], foldedPrefix) {
			kind.spread(value, is)
		}
	}
	changes = append(changes, was.Changes(is)...)
	slices.Sort(changes)
	return slices.Compact(changes)
}

// spread adds an input to l, under the words that people call its parts.
func (k Kind) spread(value string, l Listing) {
	about, known := kinds[k]
	switch {
	case !known:
		l["the input "+string(k)] = value
	case !k.listed():
		l[about.label] = value
	default:
		for name, sum := range listingOf(value) {
			l[about.label+name] = sum
		}
	}
}

// A Listing holds a digest for each of several things, by name.
type Listing map[string]string

func listingOf(text string) Listing {
	l := Listing{}
	for line := range strings.Lines(text) {
		sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		l[name] = sum
	}
	return l
}

// Changes says, in order, how now differs from l.
func (l Listing) Changes(now Listing) []string {
	var changes []string
	for name, was := range l {
		if is, ok := now[name]; !ok {
			changes = append(changes, name+" is gone")
		} else if is != was {
			changes = append(changes, name+" changed")
		}
	}
	for name := range now {
		if _, ok := l[name]; !ok {
			changes = append(changes, name+" is new")
		}
	}
	slices.Sort(changes)
	return changes
}

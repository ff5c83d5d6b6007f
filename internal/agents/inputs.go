package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// inputs fingerprints all that the agent is given. Recordings hold the digests,
// so a change to how one is made would stale every user's.
func (r *recorder) inputs() (tape.Inputs, error) {
	in := r.taskInputs()
	in.Merge(r.toolInputs())
	in.Texts(tape.AgentSettings, r.Settings)
	in.Texts(tape.Variables, r.Variables)
	in.Texts(tape.Vars, r.readVars())
	in.List(tape.Programs, r.programs().added)
	for _, part := range []func() (tape.Inputs, error){r.namedInputs, r.sourceInputs, r.stagedInputs, r.folderInputs} {
		more, err := part()
		if err != nil {
			return nil, err
		}
		in.Merge(more)
	}
	return in, nil
}

func (r *recorder) taskInputs() tape.Inputs {
	task, root := r.task, r.root()
	in := tape.Inputs{tape.Prompt: digest.Of(workspace.Hide(task.Prompt, root))}
	in.Text(tape.FollowUps, workspace.Hide(strings.Join(task.FollowUps, "\n\x1e"), root))
	in.Text(tape.Instructions, workspace.Hide(task.Instructions, root))
	in.Text(tape.Follow, task.Follow)
	if task.User != nil {
		in[tape.SimulatedUser] = task.User.digest
	}
	if r.site != nil && task.Effort == r.site.Task.Effort || r.site == nil && r.Effort != nil && task.Effort == r.Effort() {
		in.Text(tape.RunEffort, task.Effort)
	} else {
		in.Text(tape.Effort, task.Effort)
	}
	if len(task.History) > 0 { // whose replies come back from a recording with keys masked
		in.Text(tape.History, secret.Mask(workspace.Hide(jsonenc.Compact(task.History), root)))
	}
	if asked := jsonenc.Compact(task.Generation); asked != "{}" {
		in.Text(tape.Generation, asked)
	}
	if task.Shell && !task.TriggerOnly {
		in.Text(tape.Shell, "allowed")
	}
	if task.ReadOnly || task.TriggerOnly {
		in.Text(tape.Abilities, fmt.Sprintf("read only %t, trigger only %t", task.ReadOnly, task.TriggerOnly))
	}
	in.Merge(describe(task.Skills))
	bodies := map[string]string{}
	for i, skill := range task.Skills {
		if staged := r.site != nil && i < len(r.site.Task.Skills) && r.site.Task.Skills[i] == skill; !staged {
			bodies[skill.Name] = skill.Body
		}
	}
	in.Texts(tape.Bodies, bodies)
	return in
}

// readVars returns those of the task's that the agent can read. For any other
// agent, correcting a row's label changes nothing.
func (r *recorder) readVars() map[string]string {
	if r.AllVars {
		return r.task.Vars
	}
	read := map[string]string{}
	for _, name := range r.Vars {
		read[name], _ = Var(r.task, name)
	}
	return read
}

type catalogue struct {
	skills []Skill
	inputs tape.Inputs
}

// lastCatalogue saves every trigger case from hashing every description.
var lastCatalogue atomic.Pointer[catalogue]

func describe(skills []Skill) tape.Inputs {
	if last := lastCatalogue.Load(); last != nil && slices.Equal(last.skills, skills) {
		return last.inputs
	}
	in, descriptions := tape.Inputs{}, tape.Listing{}
	listings := map[string]string{}
	for _, skill := range skills {
		descriptions[skill.Name] = digest.Of(skill.Description)
		listings[skill.Name] = listing(skill)
	}
	in.Texts(tape.Listings, listings)
	if in.List(tape.Descriptions, descriptions); len(skills) > 1 {
		lastCatalogue.Store(&catalogue{slices.Clone(skills), in})
	}
	return in
}

func (r *recorder) namedInputs() (tape.Inputs, error) {
	patterns := slices.Clone(r.Files)
	if r.FindFiles != nil {
		found, err := r.FindFiles()
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			patterns = append(patterns, Literal(file))
		}
	}
	switch {
	case len(patterns) == 0:
		return nil, nil
	case r.site != nil:
		return r.site.Named(patterns)
	}
	return NamedInputs(patterns, repo.Root(gosource.Here), workspace.Lister{})
}

var globSyntax = lazyregexp.New(`[*?\[{]`)

// Literal returns the glob that matches only path. A backslash would not do on Windows.
func Literal(path string) string { return globSyntax.ReplaceAllString(path, "[$0]") }

// NamedInputs fingerprints the files that match patterns, by their paths from
// root. What we write ourselves is left out, or a broad glob would stale itself.
func NamedInputs(patterns []string, root string, lister workspace.Lister) (tape.Inputs, error) {
	var files []workspace.File
	for _, pattern := range patterns {
		matches, err := doublestar.FilepathGlob(pattern)
		if err == nil && len(matches) == 0 {
			err = fs.ErrNotExist
		}
		if err != nil {
			return nil, fmt.Errorf("the answer depends on %q: %w", pattern, err)
		}
		for _, match := range matches {
			abs, err := filepath.Abs(match)
			if err != nil {
				return nil, err
			}
			if name := repo.Rel(root, abs); !workspace.InStore(name) {
				listed, err := lister.List(abs, name)
				if err != nil {
					return nil, err
				}
				files = append(files, listed...)
			}
		}
	}
	return FileInputs(tape.Files, files)
}

// FileInputs fingerprints files, and which of them are programs.
func FileInputs(kind tape.Kind, files []workspace.File) (tape.Inputs, error) {
	if kind != tape.Files { // the others are staged, so too many are refused unread
		if err := workspace.CheckSize(files); err != nil {
			return nil, err
		}
	}
	contents, programs := tape.Listing{}, tape.Listing{}
	for _, f := range files {
		sum, err := f.Digest()
		if err != nil {
			return nil, err
		}
		if contents[f.Path] = sum; f.Executable() {
			programs[f.Path] = "+x"
		}
	}
	in := tape.Inputs{}
	in.List(kind, contents)
	in.List(tape.Executables, programs)
	return in, nil
}

// holdsHostCode reports whether a paid run of task calls functions of the host's, which a replay does not.
func holdsHostCode(task Task) bool {
	return slices.ContainsFunc(task.Tools, isFunc) || task.User != nil && len(task.User.rewrites) > 0
}

func (r *recorder) sourceInputs() (tape.Inputs, error) {
	if !r.Source && !holdsHostCode(r.task) {
		return nil, nil
	}
	return tape.SourceInputs()
}

func (r *recorder) stagedInputs() (tape.Inputs, error) {
	if r.site == nil {
		return nil, nil
	}
	return r.site.Staged()
}

// folderInputs fingerprints what the host's code has put in the workspace.
func (r *recorder) folderInputs() (tape.Inputs, error) {
	in := tape.Inputs{}
	if r.adopted() {
		files, err := r.space.Digests()
		in.List(tape.FolderFiles, files)
		return in, err
	}
	if r.space == nil {
		return nil, nil
	}
	changes, err := r.space.Changes()
	files := map[string]string{}
	for _, c := range changes {
		c.Diff = "" // which is worded anew in a replay
		files[c.Path] = jsonenc.Compact(c)
	}
	in.Texts(tape.FolderFiles, files)
	return in, err
}

// changes says how a recorded run is out of date in what only it can tell.
func (r *recorder) changes(ctx context.Context, value json.RawMessage) ([]string, error) {
	var was struct {
		Repo      repoInputs        `json:"repo"`
		Read      tape.Listing      `json:"read"`
		Programs  map[string]string `json:"programs"`
		StepJudge string            `json:"step_judge"`
		StepCLI   string            `json:"step_cli"`

		UserModel string `json:"user_model"`
	}
	_ = json.Unmarshal(value, &was) // the replay reports a damaged value
	changes, err := r.readChanges(was.Read)
	if err != nil {
		return nil, err
	}
	if r.StepJudgeNamed && was.StepJudge != "" && was.StepJudge != r.StepJudge {
		changes = append(changes, fmt.Sprintf("the model that judges the flow's steps is %s, and was %s", r.StepJudge, was.StepJudge))
	}
	if r.StepCLINamed && was.StepCLI != r.StepCLI {
		changes = append(changes, "the judge of the flow's steps changed")
	}
	changes = append(changes, r.task.User.changes(was.UserModel)...)
	now := r.programs().inherited
	for _, name := range slices.Sorted(maps.Keys(was.Programs)) {
		if sum, ok := now[name]; ok && sum != was.Programs[name] {
			changes = append(changes, "the program "+name+" changed")
		}
	}
	if len(changes) > 0 {
		return changes, nil
	}
	return r.repoChanges(ctx, was.Repo)
}

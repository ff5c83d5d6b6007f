package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/sys/repo"
)

func (a *app) discoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discover [dir]",
		Short: "List the targets and eval files in a folder",
		Long: "Discover prints the targets as YAML in the manifest's shape or, as JSON, the targets,\n" +
			"suites, cases and problems. It exits 0 whatever problems it finds. Paths are from dir.",
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, "yaml", "json")
	all := cmd.Flags().Bool("all", false, "take in suites that are marked as test data")
	resolve := cmd.Flags().String("resolve", "", "list only the targets that this `file` belongs to")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		p, err := project.Open(dirArg(args), project.Options{})
		if err != nil {
			return err
		}
		found := newListing(p, *all)
		if *resolve != "" {
			if err := found.keepOwnersOf(p, *resolve); err != nil {
				return err
			}
		}
		if format.isJSON() {
			return a.printJSON(found)
		}
		encoder := yaml.NewEncoder(a.stdout)
		encoder.SetIndent(2)
		if err := encoder.Encode(found); err != nil || *resolve != "" {
			return err
		}
		// The YAML is data, so it stays whole. It has neither the cases nor the problems.
		fmt.Fprintln(a.stderr, describeFindings(p, slices.Concat(p.ConfigProblems(), p.Catalog.AllProblems())))
		return nil
	}
	return cmd
}

type listing struct {
	SchemaVersion int            `json:"schema_version" yaml:"schema_version"`
	Targets       []listedTarget `json:"targets"        yaml:"targets"`
	Suites        []listedSuite  `json:"suites"         yaml:"-"`
	Problems      []problemJSON  `json:"problems"       yaml:"-"`
}

type listedTarget struct {
	ID          string              `json:"id"           yaml:"id"`
	Kind        discover.TargetKind `json:"kind"         yaml:"kind"`
	Path        string              `json:"path"         yaml:"path"`
	ContentHash string              `json:"content_hash" yaml:"content_hash"`
	EvalFiles   []string            `json:"eval_files"   yaml:"eval_files"`
}

type listedSuite struct {
	Path        string       `json:"path"`
	Name        string       `json:"name"`
	Target      string       `json:"target,omitempty"`
	Agent       string       `json:"agent,omitempty"`
	Flow        string       `json:"flow,omitempty"`
	Manual      bool         `json:"manual,omitempty"`
	TestData    bool         `json:"test_data,omitempty"`
	Skip        string       `json:"skip,omitempty"`
	MinPassRate float64      `json:"min_pass_rate,omitempty"`
	Cases       []listedCase `json:"cases"`
}

type listedCase struct {
	Name          string         `json:"name"`
	Line          int            `json:"line"`
	Row           *listedRow     `json:"row,omitempty"`
	Prompt        string         `json:"prompt"`
	FollowUps     []string       `json:"follow_ups,omitempty"`
	User          *discover.User `json:"user,omitempty"`
	ShouldTrigger *bool          `json:"should_trigger,omitempty"`
	Checks        []string       `json:"checks,omitempty"`
	Criteria      []string       `json:"criteria,omitempty"`
	Variants      []string       `json:"variants,omitempty"`
	Tags          []string       `json:"tags,omitempty"`
	Generated     bool           `json:"generated,omitempty"`
	Skip          string         `json:"skip,omitempty"`
}

type listedRow struct {
	Of   string `json:"of"`
	Path string `json:"path"`
	Line int    `json:"line"`
}

func newListing(p *project.Project, all bool) *listing {
	found := &listing{1, []listedTarget{}, []listedSuite{}, problemsJSON(slices.Concat(p.ConfigProblems(), p.Catalog.AllProblems()))}
	evalFiles := map[*discover.Target][]string{}
	for _, suite := range p.Catalog.Suites {
		if all || !suite.TestData || p.Catalog.File != "" {
			found.Suites = append(found.Suites, listSuite(suite))
			evalFiles[suite.Target] = append(evalFiles[suite.Target], suite.Path)
		}
	}
	for _, t := range slices.Concat(p.Catalog.Targets, p.Catalog.Neighbours) {
		if filepath.IsLocal(t.Path) && p.Catalog.File == "" || evalFiles[t] != nil {
			found.Targets = append(found.Targets, listedTarget{t.ID, t.Kind, t.Path, t.ContentHash, orEmpty(evalFiles[t])})
		}
	}
	return found
}

func listSuite(s *discover.Suite) listedSuite {
	listed := listedSuite{Path: s.Path, Name: s.Name, Agent: s.Agent, Flow: s.Flow, Manual: s.Manual, TestData: s.TestData, Skip: s.Skip, Cases: []listedCase{}}
	listed.MinPassRate = s.MinPassRate
	if s.Target != nil {
		listed.Target = s.Target.ID
	}
	for _, c := range s.Cases {
		entry := listedCase{Name: c.Name, Line: c.Line, Prompt: c.Prompt, FollowUps: c.FollowUps, Tags: c.Tags, Generated: c.Generated, Skip: c.Skip}
		entry.User = c.User
		entry.Row = (*listedRow)(c.Row)
		for i := range c.Variants {
			entry.Variants = append(entry.Variants, spec.VariantName(c.Variants[i].Prompt, c.Variants[i].Provider))
		}
		if c.Trigger != nil {
			entry.ShouldTrigger = &c.Trigger.Should
		}
		for _, check := range c.Checks {
			entry.Checks = append(entry.Checks, check.Matcher.String())
		}
		for _, criterion := range c.Criteria {
			if criterion.Negate {
				criterion.Text = "not: " + criterion.Text
			}
			entry.Criteria = append(entry.Criteria, criterion.Text)
		}
		listed.Cases = append(listed.Cases, entry)
	}
	return listed
}

// keepOwnersOf narrows the listing to what file belongs to. file is from the
// working directory or, failing that, from the project's.
func (l *listing) keepOwnersOf(p *project.Project, file string) error {
	path := filepath.ToSlash(filepath.Clean(file))
	if abs, err := filepath.Abs(file); err == nil && repo.Contains(p.Catalog.Dir, abs) {
		path = repo.Rel(p.Catalog.Dir, abs)
	}
	owners := p.Owners(path)
	owns := func(id string) bool {
		return slices.ContainsFunc(owners, func(t *discover.Target) bool { return t.ID == id })
	}
	l.Targets = slices.DeleteFunc(l.Targets, func(t listedTarget) bool { return !owns(t.ID) })
	l.Suites = slices.DeleteFunc(l.Suites, func(s listedSuite) bool { return !owns(s.Target) })
	l.Problems = slices.DeleteFunc(l.Problems, func(problem problemJSON) bool { return problem.Path != path })
	if len(l.Targets) == 0 {
		return fmt.Errorf("%s belongs to no skill, command, agent or hook", file)
	}
	return nil
}

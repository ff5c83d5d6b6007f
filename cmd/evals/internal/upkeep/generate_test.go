package upkeep_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evals/evals/cmd/evals/internal/upkeep"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	pdf    = "skills/pdf/SKILL.md"
	evals  = "skills/pdf/evals/"
	header = "---\nname: pdf\ndescription: Read PDF files.\n---\nRead each page.\n"
)

func model(t *testing.T) *scripted.Server {
	server := scripted.Start(t, func(req scripted.Request) scripted.Reply { return req.Proposal("the " + req.Analysed()) })
	server.Setenv(t)
	return server
}

func withSkill(t *testing.T, files testenv.Files) string {
	all := testenv.Files{".git/HEAD": "", pdf: header}
	maps.Copy(all, files)
	return testenv.Dir(t, all)
}

func open(t require.TestingT, dir string) *project.Project {
	p, err := project.OpenWhole(dir, project.Options{})
	require.NoError(t, err)
	return p
}

// generate applies a live plan for the one target that matches glob.
func generate(t require.TestingT, dir, glob string) *upkeep.Step {
	p, ctx := open(t, dir), tape.WithLive(context.Background(), true)
	deltas, err := manifest.Matching(new(manifest.Manifest).Compare(p), []string{glob})
	require.NoError(t, err)
	plan := upkeep.Generate(ctx, p, deltas)
	require.NoError(t, plan.Apply(ctx))
	require.Len(t, plan.Steps, 1)
	return plan.Steps[0]
}

func summary(edits []upkeep.Edit) string {
	var parts []string
	for _, e := range edits {
		parts = append(parts, fmt.Sprintf("%s %s", e.Action, strings.TrimPrefix(e.Path, evals)))
	}
	return strings.Join(parts, ", ")
}

func asUTF16(text string) (encoded string) {
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		encoded += string([]byte{byte(unit), byte(unit >> 8)})
	}
	return encoded
}

func TestCasesGoInTheFormatThatTheSkillUses(t *testing.T) {
	model(t)
	const mine = `{"skill_name": "pdf", "evals": [{"id": 7, "prompt": "Mine.", "assertions": ["It is mine."]}]}`
	for _, test := range []struct {
		why         string
		files       testenv.Files
		edits, text string
	}{
		{"no evals", nil, "create evals.json, create trigger-evals.json", `"query": "Please start on the pdf."`},
		{"no cases yet", testenv.Files{evals + "evals.json": `{"evals": []}`}, "rewrite evals.json, create trigger-evals.json", `"expectations"`},
		{
			"ids count on", testenv.Files{evals + "evals.json": mine}, "rewrite evals.json, create trigger-evals.json",
			`{"id":8,"name":"whole-job","prompt":"Do all of the pdf.","assertions":["It starts.",`,
		},
		{
			"a dialect's own keys", testenv.Files{evals + "triggers.json": `[{"question": "Mine?", "should_fire": false}]`},
			"create evals.json, rewrite triggers.json", `{"name":"first-ask","question":"Please start on the pdf.","should_fire":true,`,
		},
		{
			"a string has no place for a marker", testenv.Files{evals + "triggers.json": `{"positive_triggers": ["Mine."]}`},
			"create evals.json, create trigger-evals.json", "",
		},
		{
			"JSONL", testenv.Files{evals + "trigger.jsonl": `{"case_id":"first_ask","type":"trigger_positive","input":"Mine."}`},
			"create adversarial.jsonl, create golden.jsonl, rewrite trigger.jsonl", `{"case_id":"first_ask_2","type":"trigger_positive","input":"Please start`,
		},
		{
			"our YAML", testenv.Files{evals + "a.eval.yaml": "cases:\n- task: Mine.\n  should_trigger: true\n"},
			"rewrite a.eval.yaml", "- name: whole-job\n  task: Do all of the pdf.\n  expect:\n    - judge: It starts.\n",
		},
		{
			"defaults would apply to them", testenv.Files{evals + "a.eval.yaml": "defaults: {expect: [contains: page]}\ncases:\n- task: Mine.\n"},
			"create generated.eval.yaml", "",
		},
		{
			"a dialect in YAML", testenv.Files{evals + "evals.yaml": "evals:\n  - id: mine\n    query: Mine.\n    expected_behavior: [It is mine.]\n"},
			"rewrite evals.yaml, create trigger-evals.json", "  - id: whole-job\n    query: Do all of the pdf.\n    expected_behavior:\n",
		},
		{"markdown", testenv.Files{evals + "a.md": "## mine\ntask: Mine.\nexpect:\n- contains: mine\n"}, "create generated.eval.yaml", ""},
		{"UTF-16", testenv.Files{evals + "evals.json": asUTF16(mine)}, "create generated-evals.json, create trigger-evals.json", ""},
		{"kept out of the skill", testenv.Files{"evals/pdf/evals.json": mine}, "rewrite evals/pdf/evals.json, create evals/pdf/trigger-evals.json", ""},
	} {
		t.Run(test.why, func(t *testing.T) {
			dir := withSkill(t, test.files)
			step := generate(t, dir, "pdf")
			require.NoError(t, step.Err)
			assert.Equal(t, test.edits, summary(step.Edits))
			written := testenv.Read(t, dir)
			assert.Contains(t, strings.Join(slices.Collect(maps.Values(written)), ""), test.text)

			p := open(t, dir)
			assert.Empty(t, check.Run(p.Catalog, &p.Config), "not even a gap in coverage")
			assert.True(t, generate(t, dir, "pdf").Cached)
			assert.Equal(t, written, testenv.Read(t, dir), "the same analysis gives the same bytes")
		})
	}
}

func TestCommandsAgentsAndHooks(t *testing.T) {
	model(t)
	dir := withSkill(t, testenv.Files{
		".claude/commands/ship.md": "Tag, then push.", ".claude/agents/critic.md": "Find faults.", ".cursor/hooks.json": `{"hooks": {}}`,
	})
	for id, file := range map[string]string{
		"command:ship": ".claude/commands/evals/ship.json", "agent:critic": ".claude/agents/evals/critic.json", "hook:cursor-workspace": ".cursor/hooks/evals/hooks.json",
	} {
		step := generate(t, dir, id)
		require.NoError(t, step.Err)
		assert.Equal(t, "create "+file, summary(step.Edits))
		suites := open(t, dir).Catalog.Suites
		i := slices.IndexFunc(suites, func(s *discover.Suite) bool { return s.Path == file })
		require.GreaterOrEqual(t, i, 0, id)
		assert.Equal(t, id, suites[i].Target.ID)
		assert.Empty(t, generate(t, dir, id).Edits)
	}
}

func TestAPersonsCasesWinAndIDsDoNotCollide(t *testing.T) {
	model(t)
	dir := withSkill(t, nil)
	rapid.Check(t, func(r *rapid.T) {
		var items, authored []string
		for i, id := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{`1`, `2`, `"3"`, `9`, `"whole-job"`, `"First_Ask"`}), 1, 4, rapid.ID).Draw(r, "ids") {
			prompt := rapid.SampledFrom([]string{fmt.Sprint("Mine ", i), "please  START on the pdf."}).Draw(r, "prompt")
			authored = append(authored, fmt.Sprintf(`{ "id":%s,"prompt" : %q, "should_trigger": false}`, id, prompt))
			items = append(items, authored[i])
			if rapid.Bool().Draw(r, "mixed") {
				items = append(items, `{"id": `+id+`, "prompt": "Old.", "expectations": ["Old."], "_meta": {"generated": true}}`)
			}
		}
		require.NoError(r, os.RemoveAll(filepath.Join(dir, evals)))
		testenv.Write(t, dir, testenv.Files{evals + "evals.json": `{"evals": [` + strings.Join(items, ",\r\n") + `]}`})
		require.NoError(r, generate(r, dir, "pdf").Err)

		after := testenv.Read(t, dir)[evals+"evals.json"]
		require.NotContains(r, after, "Old.")
		for _, item := range authored {
			require.Contains(r, after, item)
		}
		p := open(r, dir)
		for _, problem := range check.Run(p.Catalog, &p.Config) {
			require.Equal(r, discover.Warning, problem.Severity, problem)
			require.NotContains(r, problem.Message, "is also used")
		}
	})
}

func TestWhatIsRefused(t *testing.T) {
	server := model(t)
	outside := testenv.Dir(t, testenv.Files{"evals.json": `[{"prompt": "Old.", "expectations": ["Old."], "_meta": {"generated": true}}]`})
	link := func(from, to string) string {
		dir := withSkill(t, nil)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, from)), 0o777))
		if err := os.Symlink(filepath.Join(outside, to), filepath.Join(dir, from)); err != nil {
			t.Skip(err)
		}
		return dir
	}
	before := testenv.Read(t, outside)
	for want, dir := range map[string]string{
		"mend this first: " + evals + "evals.json:1": withSkill(t, testenv.Files{evals + "evals.json": `{"evals": [`}),
		"save it as UTF-8":                           withSkill(t, testenv.Files{evals + "evals.json": asUTF16(before["evals.json"])}),
		"lies outside the repository":                link("skills/pdf/evals", "."),
		"is a link":                                  link(evals+"evals.json", "evals.json"),
	} {
		assert.ErrorContains(t, generate(t, dir, "pdf").Err, want)
	}
	assert.Equal(t, before, testenv.Read(t, outside))
	assert.Empty(t, server.Requests(), "each is refused before it is paid for")
}

func TestABadProposalIsNeverWritten(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{`,"It ends."`, ``, "no task has three or more criteria"},
		{"Only talk about", "please start on", "is used twice"},
		{"Do all of the pdf.", "TODO", "not something that a user would write"},
		{"It starts.", "command_succeeds: touch x", "would not be read"},
	} {
		server := scripted.Start(t, func(req scripted.Request) scripted.Reply {
			return scripted.Text(strings.Replace(req.Proposal("the pdf").Text, test.from, test.to, 1))
		})
		server.Setenv(t)
		dir := withSkill(t, nil)
		assert.ErrorContains(t, generate(t, dir, "pdf").Err, test.want)
		assert.Empty(t, open(t, dir).Catalog.Suites)
	}
}

func TestTheModelSeesTheNeighboursUnderAStrictSchema(t *testing.T) {
	server := model(t)
	generate(t, withSkill(t, testenv.Files{"skills/forms/SKILL.md": "---\ndescription: Fill in PDF forms.\n---\nA secret body."}), "pdf")
	req := server.Requests()[0]
	assert.Contains(t, req.Prompt(), "Read each page.")
	assert.Contains(t, req.Prompt(), "- forms: Fill in PDF forms.")
	assert.NotContains(t, req.Prompt(), "secret")
	var schema struct{ Required []string }
	require.NoError(t, json.Unmarshal(req.Schema, &schema))
	assert.Equal(t, []string{"summary", "triggers", "rephrasings", "near_misses", "unrelated", "tasks", "edge_cases"}, schema.Required)
}

// The file in testdata was written by the first release. Never write it again.
func TestAVersion1AnalysisStillServes(t *testing.T) {
	files := testenv.Files{}
	for name, text := range testenv.Read(t, "testdata/version1") {
		files[".evals/cache/"+name] = text
	}
	step := generate(t, withSkill(t, files), "pdf") // with no endpoint and no model
	require.NoError(t, step.Err)
	assert.True(t, step.Cached)
	assert.Len(t, step.Proposed, 7)
}

func TestAPrivateFileIsNotAnalysed(t *testing.T) {
	server := model(t)
	dir := testenv.Dir(t, testenv.Files{".gitignore": "*.local.md\n", ".claude/commands/deploy.local.md": "Deploy with the password hunter2.\n"})
	assert.ErrorContains(t, generate(t, dir, "**").Err, "is ignored by git or named like a secret")
	assert.Empty(t, server.Requests())
}

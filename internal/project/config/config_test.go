package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const ours, zotos = ".evals/config.yml", ".zoto/eval-system/config.yml"

func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, ".git"), 0o755))
	for name, text := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return root
}

func messages(err error) (all []string) {
	for _, e := range Errors(err) {
		all = append(all, fmt.Sprintf("%d: %s", e.Line, e.Message))
	}
	return all
}

const everything = `version: 1
ignore: ["./drafts/", "**/old"]
agent: Claude
model: m
judge_model: j
Tiers: {fast: f, default: d, max: x}
concurrency: "3"
timeout: 90
trials: 5
pass-rate: 66.7%
shell: yes
sandbox: [bwrap, --ro-bind, /, /]
passEnv: GOFLAGS
keepWorkspaces: true
tokenBudget: 6_000
triggerAccuracy: 0.8
triggerPassRate:
skills:
  pdf: &roomy {tokenBudget: 9000}
  xlsx: {<<: *roomy, triggerPassRate: 75%}
requireCoverage: true
budget: {calls: 10, tokens: 20, dollars: $1.5}
prices:
  m-1.5: {input: 0, output: 2.5}
registered: {agents: [bot], matchers: [polite]}
analyser: {concurrency: 2, maxCallsPerInvocation: 7}
runs: {retention: 4}
update:
  criticalChangeRules: {publicSurfaceChange: false}
  writeMetaMarker: true
  failOnNoAnalyserInCI: true
`

func TestLoadReadsEveryKey(t *testing.T) {
	for _, text := range []string{everything, "\ufeff" + strings.ReplaceAll(everything, "\n", " \r\n")} {
		root := repository(t, map[string]string{ours: text})
		got, err := Load(root)
		require.NoError(t, err)
		assert.Equal(t, Config{
			Path: filepath.Join(root, ours), Base: root, Version: 1, Ignore: []string{"drafts", "**/old"},
			Agent: "claude", Model: "m", JudgeModel: "j", Tiers: Tiers{"f", "d", "x"},
			Concurrency: 3, Timeout: 90 * time.Second, Trials: 5, PassRate: 0.667,
			Shell: true, Sandbox: []string{"bwrap", "--ro-bind", "/", "/"}, PassEnv: []string{"GOFLAGS"}, KeepWorkspaces: true,
			SkillLimits:     SkillLimits{6000, 0.8, 0},
			Skills:          map[string]SkillLimits{"pdf": {TokenBudget: 9000}, "xlsx": {9000, 0, 0.75}},
			RequireCoverage: true,
			Budget:          tape.Limits{Calls: 10, Tokens: 20, Dollars: 1.5},
			Prices:          map[string]tape.Price{"m-1.5": {Output: 2.5}},
			Registered:      Registered{[]string{"bot"}, []string{"polite"}},
			Analyser:        Analyser{2, 7}, Runs: Runs{4},
			Update: Update{DriftRules{true, true, true, false, true}, true, true, true},
		}, got)
	}
}

func TestLoadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"\nmodl: m":                          `2: unknown key "modl"; did you mean "model"?`,
		"skills:\n  pdf:\n    tokenBuget: 1": `3: unknown key "skills.pdf.tokenBuget"; did you mean "tokenBudget"?`,
		"judgeModel:\njudge_model: b":        "2: judgeModel is already set on line 1; keep one",
		"- a":                                `1: the settings: want "key: value" lines, not a list`,
		"budget: 5":                          `1: budget: want "key: value" lines, not "5"`,
		"model: [a]":                         "1: model: want one value, not a list",
		"ignore: {a: b}":                     "1: ignore: want a list, not a map",
		"ignore: ['a/[b']":                   `1: ignore is "a/[b": want a glob such as "drafts/**", with every bracket closed`,
		"ignore: ['!a']":                     `1: ignore is "!a": a glob cannot be negated with "!"; list only what to leave out`,
		"version: 2":                         `1: version is "2": this release reads version 1; upgrade the module and the evals command`,
		"agent: claud":                       `1: agent is "claud": no built-in agent has that name; did you mean "claude"?`,
		"concurrency: 0":                     `1: concurrency is "0": want a whole number from 1 to 1024`,
		"tokenBudget: 5k":                    `1: tokenBudget is "5k": want a whole number above 0`,
		"timeout: soon":                      `1: timeout is "soon": want a time above 0, such as 90s or 5m`,
		"passRate: 90":                       `1: passRate is "90": want a rate above 0 and up to 1, such as 0.9 or 90%`,
		"passRate: nan":                      `1: passRate is "nan": want a rate above 0 and up to 1, such as 0.9 or 90%`,
		"shell: maybe":                       `1: shell is "maybe": want true or false`,
		"sandbox: bwrap --dev /dev":          "1: sandbox: want a list with the program and each argument as its own item",
		"passEnv: [A=b]":                     `1: passEnv is "A=b": want the name of one environment variable, without its value`,
		"budget: {dollars: 0}":               `1: budget.dollars is "0": want dollars above 0, such as 2.50`,
		"prices: {m: {input: -1}}":           `1: prices.m.input is "-1": want dollars for a million tokens, such as 2.50`,
		"model: a\nmodel: b":                 `2: bad YAML: mapping key "model" already defined at line 1`,
		"update: {writeMetaMarker: off}":     `1: update.writeMetaMarker is "off": it cannot be turned off, because the marker is what tells generated cases from yours; remove the line`,
	} {
		root := repository(t, map[string]string{ours: text})
		got, err := Load(root)
		assert.Equal(t, []string{want}, messages(err), text)
		assert.ErrorContains(t, err, filepath.Join(root, ours)+":")
		usable := Default()
		usable.Path, usable.Base, usable.Skills, usable.Prices = got.Path, root, got.Skills, got.Prices
		assert.Equal(t, usable, got, text)
	}
}

func TestLoadFindsTheNearestFile(t *testing.T) {
	root := repository(t, map[string]string{
		ours: "model: top", "a/.evals/config.yaml": "model: a", "b/" + zotos: "runs: {retention: 2}",
		"inner/.git": "", "two/" + ours: "", "two/.evals/config.yaml": "",
	})
	for dir, want := range map[string][2]string{".": {".", "top"}, "a/x/y": {"a", "a"}, "b": {".", "top"}, "inner/x": {"inner", ""}} {
		got, err := Load(filepath.Join(root, dir))
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(root, want[0]), got.Base, dir)
		assert.Equal(t, want[1], got.Model, dir)
	}
	_, err := Load(filepath.Join(root, "two"))
	assert.Equal(t, []string{"1: this file is not read, because config.yml is beside it; keep one of the two"}, messages(err))
}

func TestLoadTakesWhatAppliesFromZoto(t *testing.T) {
	root := repository(t, map[string]string{zotos: `hostLayout: plugin
judgeModel: sonnet
llm: {model: {id: sonnet}}
ignore: [old/**]
runs: {retention: 2}
update:
  manifestPath: m.yml
  preserveUserAuthoredCases: false
analyser: {concurency: 3}
`})
	got, err := Load(filepath.Join(root, "skills"))
	assert.Equal(t, []string{
		`8: update.preserveUserAuthoredCases is "false": it cannot be turned off, because cases that people wrote are never rewritten; remove the line`,
		`9: unknown key "analyser.concurency"; did you mean "concurrency"?`,
	}, messages(err))
	want := Default()
	want.Path, want.Base, want.Ignore, want.Runs.Retention = filepath.Join(root, zotos), root, []string{"old/**"}, 2
	assert.Equal(t, want, got)
}

func TestEnvironmentWins(t *testing.T) {
	root := repository(t, map[string]string{ours: "model: file\njudgeModel: file\nshell: true\nbudget: {calls: 1, tokens: 2}"})
	for pair := range strings.FieldsSeq(`AGENT=codex MODEL=env JUDGE_MODEL= CONCURRENCY=2 TRIALS=3 TIMEOUT=1m30s SHELL=0 KEEP=1 ALL=TRUE
		STRICT=yes COMPARE=on RESULTS=out RECORD=All STALE=skip SHARD=2/8 MAX_CALLS=9`) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv("EVALS_"+name, value)
	}
	got, err := Load(root)
	require.NoError(t, err)
	want := Default()
	want.Path, want.Base, want.Agent, want.Model, want.JudgeModel = got.Path, root, "codex", "env", "file"
	want.Concurrency, want.Trials, want.Timeout, want.Results = 2, 3, 90*time.Second, "out"
	want.KeepWorkspaces, want.All, want.Strict, want.Compare, want.SkipStale = true, true, true, true, true
	want.Record, want.Shard, want.Budget = RecordAll, Shard{2, 8}, tape.Limits{Calls: 9, Tokens: 2}
	assert.Equal(t, want, got)
}

func TestBadVariables(t *testing.T) {
	for _, tt := range [][3]string{
		{"EVALS_TRIALS", "-1", "want a whole number from 1 to 1000"},
		{"EVALS_STRICT", "2", "want true or false"},
		{"EVALS_RECORD", "new", "want 1 (what is missing or stale), all or 0"},
		{"EVALS_STALE", "1", "want skip or fail"},
		{"EVALS_SHARD", "0/8", "want a part and the number of parts, from 1/8 to 8/8 for example"},
		{"EVALS_MAX_CALLS", "lots", "want a number above 0"},
	} {
		t.Run(tt[0], func(t *testing.T) {
			t.Setenv(tt[0], tt[1])
			_, err := Load(repository(t, nil))
			assert.Equal(t, []*Error{{Message: fmt.Sprintf("%s=%q: %s", tt[0], tt[1], tt[2])}}, Errors(err))
		})
	}
}

func TestLimits(t *testing.T) {
	c := Config{SkillLimits: SkillLimits{TriggerPassRate: 0.5}, Skills: map[string]SkillLimits{"pdf": {TokenBudget: 9000}}}
	assert.Equal(t, SkillLimits{9000, 0.9, 0.5}, c.Limits("pdf"))
	assert.Equal(t, SkillLimits{5000, 0.9, 0.5}, c.Limits("other"))
}

func TestModels(t *testing.T) {
	both := Config{Model: "m", JudgeModel: "j", Tiers: Tiers{Fast: "f"}}
	for _, tt := range []struct {
		why                   string
		config                Config
		written, agent, judge string
	}{
		{"no model is built in", Config{}, "sonnet", "", ""},
		{"a written id serves where nothing is set", Config{}, "id-1", "id-1", "id-1"},
		{"a setting wins over a written id", both, "id-1", "m", "j"},
		{"the judge's defaults to the agent's", Config{Model: "m"}, "id-1", "m", "m"},
		{"a mapped tier, by a synonym", both, " Haiku", "f", "f"},
		{"an unmapped tier", both, "max", "m", "j"},
		{"the default tier is the last resort", Config{Tiers: Tiers{Default: "d"}}, "", "d", "d"},
	} {
		assert.Equal(t, tt.agent, tt.config.AgentModel(tt.written), tt.why)
		assert.Equal(t, tt.judge, tt.config.JudgeModelFor(tt.written), tt.why)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(everything)
	f.Add("skills: &a {x: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Load(repository(t, map[string]string{ours: text}))
		assert.Positive(t, got.Concurrency)
		for _, e := range Errors(err) {
			assert.Positive(t, e.Line)
		}
	})
}

func TestInstructionsNeverComeFromASecretFile(t *testing.T) {
	_, err := Load(repository(t, map[string]string{".evals/config.yml": "variants: {a: {instructionsFile: .env}}", ".env": "A=b"}))
	assert.Equal(t, []string{"1: variants.a.instructionsFile: .env is named like a secret; if it holds none, rename it"}, messages(err))
}

// Package config reads the settings: .evals/config.yml and the environment.
package config

import (
	"cmp"
	"strings"
	"time"

	"github.com/evals/evals/internal/tape"
)

// Config is the settings in force. Keys in the file are the yaml tags, in any
// letter case and with or without dashes or underscores.
type Config struct {
	// Path is the file that was read, or empty.
	Path string `yaml:"-"`
	// Base is the folder that holds .evals, or would: globs start there.
	Base string `yaml:"-"`

	Version int      `yaml:"version"`
	Ignore  []string `yaml:"ignore"`
	// NoteKeys are the keys of other tools' eval files that hold no check.
	NoteKeys []string `yaml:"noteKeys"`

	// Agents are the services and programs that the file defines, by name.
	Agents map[string]Definition `yaml:"agents"`
	// Inline is the one that it defines under "agent", if any.
	Inline *Definition `yaml:"-"`

	// Agent is empty unless somebody named one. The engine then takes openai.
	Agent  string `yaml:"agent"`
	Model  string `yaml:"model"`
	Effort string `yaml:"effort"`
	// Judge is empty unless somebody named one.
	Judge      string `yaml:"judge"`
	JudgeModel string `yaml:"judgeModel"`
	// UserModel plays the simulated user of a case that names no model.
	UserModel string `yaml:"userModel"`
	Tiers     Tiers  `yaml:"tiers"`
	// EmbeddingModel is for similar-to.
	EmbeddingModel string `yaml:"embeddingModel"`

	Concurrency int           `yaml:"concurrency"`
	Timeout     time.Duration `yaml:"timeout"`
	Trials      int           `yaml:"trials"`
	PassRate    float64       `yaml:"passRate"`

	Shell          bool     `yaml:"shell"`
	Sandbox        []string `yaml:"sandbox"`
	PassEnv        []string `yaml:"passEnv"`
	KeepWorkspaces bool     `yaml:"keepWorkspaces"`

	Variants map[string]Variant `yaml:"variants"`

	SkillLimits     `yaml:",inline"`
	Skills          map[string]SkillLimits `yaml:"skills"`
	RequireCoverage bool                   `yaml:"requireCoverage"`

	Budget tape.Limits           `yaml:"budget"`
	Prices map[string]tape.Price `yaml:"prices"`

	Registered Registered `yaml:"registered"`
	Analyser   Analyser   `yaml:"analyser"`
	Runs       Runs       `yaml:"runs"`
	Update     Update     `yaml:"update"`

	// These come from a variant, or from options in Go.
	Variant      string  `yaml:"-"`
	Instructions string  `yaml:"-"`
	MinPassRate  float64 `yaml:"-"`
	// Varied has the model and the instructions that the variant itself sets.
	Varied Variant `yaml:"-"`

	// These come from the environment alone.
	Record    Record `yaml:"-"`
	All       bool   `yaml:"-"`
	Strict    bool   `yaml:"-"`
	SkipStale bool   `yaml:"-"`
	Compare   bool   `yaml:"-"`
	Shard     Shard  `yaml:"-"`
	Results   string `yaml:"-"`
}

// Tiers map the model tiers that eval files use to model ids.
type Tiers struct {
	Fast    string `yaml:"fast"`
	Default string `yaml:"default"`
	Max     string `yaml:"max"`
}

// SkillLimits can be set for all skills, and again for one.
type SkillLimits struct {
	// TokenBudget is the most estimated tokens that a SKILL.md may have.
	TokenBudget int `yaml:"tokenBudget"`
	// TriggerAccuracy is the accuracy under which a skill is flagged.
	TriggerAccuracy float64 `yaml:"triggerAccuracy"`
	// TriggerPassRate, if set, tolerates missed triggers down to that rate.
	TriggerPassRate float64 `yaml:"triggerPassRate"`
}

// Registered declares what the host registers in Go, which the command cannot see.
type Registered struct {
	Agents   []string `yaml:"agents"`
	Matchers []string `yaml:"matchers"`
}

// Analyser limits the model calls that propose cases.
type Analyser struct {
	Concurrency int `yaml:"concurrency"`
	MaxCalls    int `yaml:"maxCallsPerInvocation"`
}

// Runs says how many results to keep.
type Runs struct {
	Retention int `yaml:"retention"`
}

// Update governs drift and the upkeep of generated cases.
type Update struct {
	Rules                     DriftRules `yaml:"criticalChangeRules"`
	PreserveUserAuthoredCases bool       `yaml:"preserveUserAuthoredCases"`
	WriteMetaMarker           bool       `yaml:"writeMetaMarker"`
	FailOnNoAnalyserInCI      bool       `yaml:"failOnNoAnalyserInCI"`
}

// DriftRules say which changes are critical. All are on by default.
type DriftRules struct {
	AddedTargetWithoutCoverage   bool `yaml:"addedTargetWithoutCoverage"`
	RemovedTargetWithActiveCases bool `yaml:"removedTargetWithActiveCases"`
	SkillFrontmatterChange       bool `yaml:"skillFrontmatterChange"`
	PublicSurfaceChange          bool `yaml:"publicSurfaceChange"`
	PromptTemplateChange         bool `yaml:"promptTemplateChange"`
}

// Record says which model calls a live run saves.
type Record int

// The recording modes.
const (
	RecordNothing Record = iota
	RecordMissing        // and stale
	RecordAll
)

// A Shard is part Index, from 1, of Count. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// Limits returns the limits for the named skill: its own, then those for all
// skills, then the defaults.
func (c *Config) Limits(skill string) SkillLimits {
	own, all, base := c.Skills[skill], c.SkillLimits, Default().SkillLimits
	return SkillLimits{
		TokenBudget:     cmp.Or(own.TokenBudget, all.TokenBudget, base.TokenBudget),
		TriggerAccuracy: cmp.Or(own.TriggerAccuracy, all.TriggerAccuracy, base.TriggerAccuracy),
		TriggerPassRate: cmp.Or(own.TriggerPassRate, all.TriggerPassRate),
	}
}

// AgentModel returns the model for an agent whose file asks for written: a
// tier, an id or nothing. It is empty if no model is set anywhere. A variant's
// wins over a tier too, or every variant would run on the same.
func (c *Config) AgentModel(written string) string {
	return cmp.Or(c.Varied.Model, c.Tiers.choose(written, c.Model))
}

// JudgeModelFor is [Config.AgentModel] for the judge, whose model defaults to
// the agent's.
func (c *Config) JudgeModelFor(written string) string {
	return c.Tiers.choose(written, cmp.Or(c.JudgeModel, c.Model))
}

// Mode returns what is done with recordings, given whether the gate is open.
func (c *Config) Mode(live bool) tape.Mode {
	switch {
	case !live:
		return tape.Replay
	case c.Record == RecordMissing:
		return tape.RecordMissing
	case c.Record == RecordAll:
		return tape.RecordAll
	}
	return tape.Off
}

func (t Tiers) choose(written, configured string) string {
	written = strings.TrimSpace(written)
	switch strings.ToLower(written) {
	case "fast", "small", "cheap", "mini", "light", "low", "haiku":
		return cmp.Or(t.Fast, configured, t.Default)
	case "default", "standard", "base", "balanced", "mid", "medium", "normal", "sonnet":
		return cmp.Or(t.Default, configured)
	case "max", "large", "big", "best", "smart", "high", "deep", "opus":
		return cmp.Or(t.Max, configured, t.Default)
	}
	return cmp.Or(configured, written, t.Default)
}

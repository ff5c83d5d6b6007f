// Package config reads the settings: .evals/config.yml and the environment.
package config

import (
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

	// Agent is empty unless somebody named one. The engine then takes openai.
	Agent      string `yaml:"agent"`
	Model      string `yaml:"model"`
	JudgeModel string `yaml:"judgeModel"`
	Tiers      Tiers  `yaml:"tiers"`

	Concurrency int           `yaml:"concurrency"`
	Timeout     time.Duration `yaml:"timeout"`
	Trials      int           `yaml:"trials"`
	PassRate    float64       `yaml:"passRate"`

	Shell          bool     `yaml:"shell"`
	Sandbox        []string `yaml:"sandbox"`
	PassEnv        []string `yaml:"passEnv"`
	KeepWorkspaces bool     `yaml:"keepWorkspaces"`

	SkillLimits     `yaml:",inline"`
	Skills          map[string]SkillLimits `yaml:"skills"`
	RequireCoverage bool                   `yaml:"requireCoverage"`

	Budget tape.Limits           `yaml:"budget"`
	Prices map[string]tape.Price `yaml:"prices"`

	Registered Registered `yaml:"registered"`
	Analyser   Analyser   `yaml:"analyser"`
	Runs       Runs       `yaml:"runs"`
	Update     Update     `yaml:"update"`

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

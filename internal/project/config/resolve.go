package config

import (
	"cmp"
	"strings"

	"github.com/evals/evals/internal/tape"
)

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
// tier, an id or nothing. It is empty if no model is set anywhere.
func (c *Config) AgentModel(written string) string {
	return c.Tiers.choose(written, c.Model)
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

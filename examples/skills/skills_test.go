// Package skills_test evaluates three small skills.
package skills_test

import (
	"testing"

	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
)

// The keywords agent is a lexical stand-in that needs no key. It can only
// choose skills, so the content case skips. Leave the option out to use a model.
func TestSkills(t *testing.T) {
	evaltest.Run(t, "skills", evaltest.WithAgent(agent.Keywords()))
}

func TestSkillFiles(t *testing.T) { evaltest.Check(t, "skills") }

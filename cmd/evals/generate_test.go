package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestCopiesOfASkillArePaidForOnce(t *testing.T) {
	server, text := upkeepModel(t), skillText("pdf", "Read.")
	t.Chdir(testenv.Dir(t, testenv.Files{"skills/pdf/SKILL.md": text, ".claude/skills/pdf/SKILL.md": text, "plugins/a/skills/pdf/SKILL.md": text}))
	stdout, _ := cli(t, 0, "generate --live --apply")
	assert.Contains(t, stdout, "3 targets done")
	assert.Len(t, server.Requests(), 1)
}

func TestASkillAtTheTopIsTheSameInEveryClone(t *testing.T) {
	upkeepModel(t)
	dir := testenv.Dir(t, testenv.Files{"one/.git/HEAD": "", "one/SKILL.md": skillText("pdf", "Read.")})
	t.Chdir(dir)
	cli(t, 0, "generate one --live --apply")
	require.NoError(t, os.Rename(filepath.Join(dir, "one"), filepath.Join(dir, "two")))
	stdout, _ := cli(t, 0, "generate two --apply")
	assert.Contains(t, stdout, "its files have these cases already")
}

func TestApplyWritesOnlyTheAnalysisThatWasMeant(t *testing.T) {
	upkeepModel(t)
	t.Chdir(testenv.Dir(t, testenv.Files{"skills/pdf/SKILL.md": skillText("pdf", "Read.")}))
	cli(t, 0, "generate --live --model a")
	stdout, _ := cli(t, 1, "generate --apply")
	assert.Contains(t, stdout, "for the model scripted; pass --model a for one that is")

	t.Setenv("EVALS_MODEL", "")
	t.Setenv("EVALS_JUDGE_MODEL", "")
	cli(t, 0, "generate")
	cli(t, 0, "generate --live --model b")
	stdout, _ = cli(t, 1, "generate --apply")
	assert.Contains(t, stdout, "several models have analysed it; pass --model a or --model b")
}

func TestADriftCheckOfNothingSaysSo(t *testing.T) {
	t.Chdir(testenv.Dir(t, testenv.Files{"docs/a.md": ""}))
	cli(t, 0, "init")
	stdout, _ := cli(t, 0, "update --check")
	assert.Contains(t, stdout, "0 critical; there is no skill, command, agent or hook in .")
	_, stderr := cli(t, 1, "update --check docs")
	assert.Contains(t, stderr, "there is no skill, command, agent or hook in docs")
}

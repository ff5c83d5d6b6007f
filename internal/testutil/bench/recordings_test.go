//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/evals/evals/internal/testutil/testenv"
)

// recordedSkills returns a folder of skills with ten trigger cases each, and the bytes of their recordings.
func recordedSkills(b *testing.B, library string, n int) (dir string, bytes float64) {
	files := testenv.Files{"go.mod": "module example.test/skills\n"}
	for i := range n {
		skill := fmt.Sprintf("evals/skills/skill-%d/", i)
		files[skill+"SKILL.md"] = fmt.Sprintf("---\nname: skill-%[1]d\ndescription: Handle reports of kind %[1]d.\n---\nRead the report.\n", i)
		var cases []string
		for j := range 10 {
			cases = append(cases, fmt.Sprintf(`{"query": "Book flight %d-%d.", "should_trigger": false}`, i, j))
		}
		files[skill+"evals/triggers.json"] = "[" + strings.Join(cases, ",") + "]"
	}
	dir = testenv.Dir(b, files)
	record := &process{dir: dir, argv: []string{library, "-test.run=Model"}, env: append(model(b, 0).Env(), "EVALS_RECORD=1")}
	record.run(b)
	for name, text := range testenv.Read(b, dir) {
		if strings.Contains(name, ".recordings/") {
			bytes += float64(len(text))
		}
	}
	return dir, bytes
}

// BenchmarkSkillRecordings compares 200 skills with 20, each of whose cases depends on all of them.
func BenchmarkSkillRecordings(b *testing.B) {
	library := build(b, "library")
	many, manyBytes := recordedSkills(b, library, 200)
	few, fewBytes := recordedSkills(b, library, 20)
	compare(b, offline(library, "Model", many), offline(library, "Model", few))
	b.ReportMetric(manyBytes/(1<<20), "MiB-recorded")
	b.ReportMetric(manyBytes/fewBytes, "times-bytes")
}

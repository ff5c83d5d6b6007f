package engine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/text/textfile"
	"github.com/evals/evals/judge"
)

// auditsOf returns a case for each rubric that grades the suite's own file. A
// meta suite has none: its rubrics are what it tests.
func auditsOf(suite *discover.Suite) []*discover.Case {
	if slices.ContainsFunc(suite.Cases, func(c discover.Case) bool { return c.Meta != nil }) {
		return nil
	}
	var audits []*discover.Case
	for _, rubric := range suite.Rubrics {
		if rubric.Audit {
			name := strings.TrimSuffix(path.Base(rubric.Path), path.Ext(rubric.Path))
			audits = append(audits, &discover.Case{Name: name, Line: 1, Criteria: rubric.Criteria})
		}
	}
	return audits
}

func metaStage(meta *discover.Meta) result.Stage {
	if slices.ContainsFunc(meta.Rubrics, func(r discover.Rubric) bool { return r.Audit }) {
		return result.Audit
	}
	return result.Content
}

// readSuite is an audit's output: the suite's own file.
func (t *trial) readSuite() (*output, error) {
	text, err := textfile.Read(t.catalog.Abs(t.file))
	return &output{documents: []judge.Document{{Name: path.Base(t.file), Text: text}}}, err
}

// applyRubrics is a meta case's output: what its rubrics find in its fixture. The
// case's own criteria say what they ought to find, so a rejection can be a pass.
func (t *trial) applyRubrics(ctx context.Context) (*output, error) {
	documents, err := t.readDocuments(t.spec.Meta.Files)
	if err != nil {
		return nil, err
	}
	criteria := t.metaCriteria()
	resp, err := t.askJudge(ctx, rubricOf(criteria, 0), judge.Request{Documents: documents})
	if err != nil {
		return nil, err
	}
	if resp.Doubt != nil { // a rejection may be what the case wants
		return nil, resp.Doubt
	}
	var findings strings.Builder
	failed := 0
	for i, v := range resp.Verdicts {
		verdict := "PASSED"
		if v.Pass == criteria[i].Negate {
			verdict, failed = "FAILED", failed+1
		}
		fmt.Fprintf(&findings, "\n%s: %s\nReason: %s\n", verdict, criteria[i].Text, v.Reason)
	}
	reply := fmt.Sprintf("Graded against the rubric, the fixture failed %d of %d criteria.\n%s", failed, len(criteria), &findings)
	return &output{Output: assert.Output{Prompt: t.spec.Prompt, Reply: reply, TextOnly: true, Model: resp.Model}}, nil
}

func (t *trial) metaCriteria() (criteria []discover.Criterion) {
	for _, rubric := range t.spec.Meta.Rubrics {
		criteria = append(criteria, rubric.Criteria...)
	}
	return criteria
}

func (t *trial) readDocuments(paths []string) ([]judge.Document, error) {
	var documents []judge.Document
	dir := filepath.Dir(t.catalog.Abs(t.file))
	for _, name := range paths {
		source := t.catalog.Abs(name)
		isPrivate, err := t.source.Private.NamedFrom(dir, source)
		if err != nil {
			return nil, err
		}
		files, err := workspace.Lister{Within: []string{t.source.Root}, Private: isPrivate}.List(source, repo.Rel(dir, source))
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			text, err := textfile.Read(f.Source)
			if err != nil {
				return nil, err
			}
			documents = append(documents, judge.Document{Name: f.Path, Text: text})
		}
	}
	if len(documents) == 0 {
		return nil, errors.New("the case's test data holds no file to grade")
	}
	return documents, nil
}

package flow

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/judge"
)

// A verify is a step's check of its own work.
type verify struct {
	kind, value string
	line        int
}

var (
	verifyKinds  = []string{"contains", "not-contains", "matches", "file", "run", "judge"}
	verifyPrefix = lazyregexp.New(`^([A-Za-z][A-Za-z_ -]*):(.*)$`)
	// sentence is text that no shell would take for a command.
	sentence = lazyregexp.New(`^(?:\p{Lu}\p{Ll}*|the|a|an|it|that|all|every|each|no|must|should|ensure|confirm|make sure|check that)(?: [^-\s|&;<>=/][^\s|&;<>=/]*){2,}$`)
)

func (v *verify) String() string { return v.kind + " " + plain.Quote(v.value, shownBytes) }

// parseVerify takes a value with no known prefix for a shell command.
func (d *document) parseVerify(w word, agent string) *verify {
	v := &verify{"run", w.text, w.line}
	if m := verifyPrefix.FindStringSubmatch(w.text); m != nil {
		written := strings.TrimSpace(m[1])
		switch kind, distance := suggest.Nearest(written, verifyKinds); {
		case distance == 0:
			v.kind, v.value = kind, unquote(m[2])
		case !strings.Contains(written, " "):
			d.errorf(w.line, "unknown check %q%s", written, suggest.Hint(written, verifyKinds))
			return nil
		}
	}
	var err error
	switch first, rest, _ := strings.Cut(v.value, " "); {
	case strings.Trim(v.value, "|>+- ") == "" && (v.kind == "run" || v.kind == "judge"):
		err = errors.New("there is nothing to check; write it on the same line")
	case v.value == w.text && first != "file" && slices.Contains(verifyKinds, first):
		err = fmt.Errorf("a colon is missing; write %q", first+": "+rest)
	case v.value == w.text && sentence.MatchString(v.value):
		err = errors.New(`this would run as a shell command; put "judge:" before a sentence, or "run:" before a command`)
	case v.kind == "file" && !inProject(filePath(agent, v.value)):
		err = fmt.Errorf("want a path inside the project, not %q", v.value)
	case v.kind != "judge":
		err = assert.Validate(v.matcher(agent, ""))
	}
	if err != nil {
		d.errorf(w.line, "verify: %v", err)
		return nil
	}
	return v
}

// filePath turns a path as an agent's files write it into one from the project's folder.
func filePath(agent, written string) string {
	written = strings.ReplaceAll(written, `\`, "/")
	if rest, ok := strings.CutPrefix(written, "workspace/"); ok {
		return path.Clean(rest)
	}
	if written == "" || path.IsAbs(written) {
		return "/"
	}
	return path.Join("agents", agent, written)
}

func inProject(rel string) bool {
	return rel != "." && rel != ".." && !path.IsAbs(rel) && !strings.HasPrefix(rel, "../")
}

// matcher returns any check but a judge's, for the named agent's work.
func (v *verify) matcher(agent, project string) assert.Matcher {
	switch v.kind {
	case "contains":
		return assert.ContainsFold(v.value)
	case "not-contains":
		return assert.Not(assert.ContainsFold(v.value))
	case "matches":
		return assert.Matches("(?i)" + v.value)
	case "file":
		return assert.FileExists(filePath(agent, v.value))
	}
	return assert.CommandSucceeds(fmt.Sprintf(
		`export FOLDRUN_REPLY_FILE="$EVALS_REPLY_FILE" FOLDRUN_RUN_ID=eval FOLDRUN_AGENT=%s FOLDRUN_WORKSPACE=%s FOLDRUN_DATE=%s; %s`,
		plain.ShellWord(agent), plain.ShellWord(project), time.Now().Format(time.DateOnly), v.value))
}

// check applies v to one attempt. What a judge uses is added to out.
func (r *run) check(ctx context.Context, v *verify, agent string, out *assert.Output) (assert.Result, error) {
	if v.kind == "judge" {
		return r.askJudge(ctx, v.value, out)
	}
	seen := *out
	var err error
	switch space := r.workspace(agent); {
	case v.kind != "file" && v.kind != "run":
	case space == nil:
		err = assert.ErrNoDir
	case v.kind == "file":
		seen.Dir, err = space.Root()
	default:
		seen.Dir, err = space.Dir()
	}
	if err != nil {
		return assert.Result{}, err
	}
	got := assert.Grade(ctx, assert.Check{Matcher: v.matcher(r.folder(agent), r.project), Output: seen})[0]
	return got.Result, got.Err
}

func (r *run) askJudge(ctx context.Context, criterion string, out *assert.Output) (assert.Result, error) {
	model := r.rt.JudgeModel
	if model == "" {
		model = r.model(JudgeTier)
	}
	got, err := judge.Rubric{Criteria: []judge.Criterion{{Text: criterion}}}.Grade(ctx, r.rt.Judge, judge.Request{Output: *out, Model: model})
	out.Usage = out.Usage.Plus(got.Usage)
	if err != nil {
		return assert.Result{}, err
	}
	return assert.Result{Pass: got.Pass, Found: plain.Quote(got.Verdicts[0].Reason, shownBytes)}, nil
}

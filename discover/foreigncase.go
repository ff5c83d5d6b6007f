package discover

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A foreignCase is one case of a foreignFile, on its way to a Case.
type foreignCase struct {
	*Case
	file  *foreignFile
	entry caseEntry

	references []datum
	// said holds the criteria so far, since some files give one list twice.
	said map[Criterion]bool
}

func (f *foreignFile) readCase(into *Case, entry caseEntry) {
	c := &foreignCase{Case: into, file: f, entry: entry}
	hasPrompt := c.readPrompt()
	c.readName()
	if !hasPrompt {
		c.explainNoPrompt()
		return
	}
	c.readTrigger()
	for _, field := range entry.fields {
		if !field.value.isNull() || field.role == unknownRole {
			c.readField(field)
		}
	}
	c.readReference()
	if c.Trigger == nil || len(c.Checks)+len(c.Criteria) > 0 { // else it only tests triggering
		for _, field := range entry.common {
			c.readGrading(field)
		}
		if entry.pastLimit.Node != nil {
			c.fail(entry.pastLimit.Line, "the checks that all cases share are past the limit of %d values", maxCommonValues)
		}
	}
	if strings.TrimSpace(c.Prompt) == "" && c.Kind != EdgeCase && len(c.Problems) == len(f.shared) {
		c.fail(entry.Line, "the prompt is empty; only an edge_case may have none")
	}
	if c.Meta != nil {
		c.Workspace = Empty
	} else if c.Workspace != Empty {
		c.StartDir = f.startDir()
	}
}

func (c *foreignCase) fail(line int, format string, args ...any) {
	c.Problems = append(c.Problems, c.file.errorf(line, format, args...))
}

func (c *foreignCase) report(problem *Problem) {
	if problem != nil {
		c.Problems = append(c.Problems, *problem)
	}
}

// cannotRun skips the case, and says so where a check of the files will see it.
func (c *foreignCase) cannotRun(line int, why string) {
	c.Skip = cmp.Or(c.Skip, why)
	c.file.warnOnce(why, line, "a case is skipped, since %s", why)
}

// reportSlips fails the case for each mistyped key of an object, and says if there was one.
func (c *foreignCase) reportSlips(object datum, table keyTable) (found bool) {
	for key := range object.pairs() {
		if table.lookup(key.Value).role != unknownRole {
			continue
		}
		if meant, slip := table.meant(key.Value); slip {
			c.fail(key.Line, didYouMeanKey, plain.Word(key.Value), meant.name)
			found = true
		}
	}
	return found
}

// texts returns the items of a field that holds text, or a list of it.
func (c *foreignCase) texts(field caseField) (texts []datum) {
	for item := range field.value.items() {
		if item.isText() {
			texts = append(texts, item)
		} else {
			c.fail(item.Line, "%q takes text, or a list of it", field.name)
		}
	}
	return texts
}

func (c *foreignCase) readField(field caseField) {
	switch field.role {
	case unknownRole:
		if c.entry.Node != c.file.root.Node || fileKeys.lookup(field.name).role == unknownRole {
			c.report(c.file.unknownKey(field.key, caseKeys))
		}
	case followUpsRole:
		c.readFollowUps(field)
	case tagsRole:
		for tag := range field.value.items() {
			if tag.word() != "" {
				c.Tags = append(c.Tags, tag.word())
			}
		}
	case skipRole:
		c.readSkip(field)
	case metaRole:
		c.Generated = field.value.get("generated").isTrue()
	case timeoutRole, thresholdRole, trialsRole:
		c.readNumber(field)
	case wrapperRole, filesRole, testDataRole, workspaceRole, ownFilesRole, unrunnableRole:
		c.readSetup(field)
	default:
		c.readGrading(field)
	}
}

// readSkip reads "skip": true, "skip": "why" and "enabled": false.
func (c *foreignCase) readSkip(field caseField) {
	set, isFlag := flagWords[suggest.Fold(field.value.word())]
	switch {
	case isFlag && set == (field.name != "enabled"):
		c.Skip = "its file turns it off"
	case isFlag:
	case field.name != "enabled" && field.value.Tag == "!!str":
		c.Skip = field.value.word()
	default:
		c.report(c.file.unknownKey(field.key, keyTable{}))
	}
}

var wellFormedCaseID = regexp.MustCompile(`^[a-z0-9_]+$`)

func (c *foreignCase) readName() {
	id := c.entry.first(idRole)
	c.ID = id.value.word()
	if id.name == "case_id" && c.file.format == jsonLinesFormat && !wellFormedCaseID.MatchString(c.ID) {
		c.Problems = append(c.Problems, c.file.warnf(id.key.Line, "the case_id %s should be lower-case letters, digits and underscores", plain.Quote(c.ID, 80)))
	}
	if c.Name = cmp.Or(c.entry.first(nameRole).value.word(), c.ID, c.entry.key, c.Name); c.Name == "" {
		c.Name = cmp.Or(plain.Slug(c.Prompt), "case")
	}
}

func (c *foreignCase) readNumber(field caseField) {
	number, ok := field.value.number()
	switch field.role {
	case timeoutRole:
		unit := "s"
		if field.name == "timeout_ms" {
			unit = "ms"
		}
		timeout, problem := c.file.duration(field.value, unit)
		c.Timeout = timeout
		c.report(problem)
	case thresholdRole:
		if !ok || number <= 0 || number > 1 {
			c.file.warnOnce(field.name, field.value.Line, "%q is not a share above 0 and up to 1, so every criterion must pass", field.name)
			return
		}
		c.Threshold = number
	default:
		if !ok || number < 1 || number > math.MaxInt32 || number != math.Trunc(number) {
			c.fail(field.value.Line, "%q takes a whole number from 1", field.name)
			return
		}
		c.Trials = int(number)
	}
}

// duration reads "90s", or a bare number in the given unit.
func (f *foreignFile) duration(value datum, unit string) (time.Duration, *Problem) {
	if value.isNull() {
		return 0, nil
	}
	text := value.word()
	if number, ok := value.number(); ok {
		text = strconv.FormatFloat(number, 'f', -1, 64) + unit
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, pointerTo(f.errorf(value.Line, `the timeout %s is neither a number nor a duration such as "90s"`, plain.Quote(value.word(), 40)))
	}
	return duration, nil
}

// startDir returns the folder that holds the suite's skills or evals folder,
// from the repository's root.
func (f *foreignFile) startDir() string {
	file, marker := f.suite.Path, "evals"
	if f.suite.Target != nil {
		file, marker = f.suite.Target.Path, string(f.suite.Target.Kind)+"s"
	}
	dir := "/" + repo.Rel(f.catalog.Root, f.catalog.folderOf(file)) + "/"
	dir = dir[:max(strings.LastIndex(dir, "/"+marker+"/"), 0)]
	if strings.HasPrefix(path.Base(dir), ".") {
		dir = path.Dir(dir)
	}
	if dir = strings.Trim(dir, "/"); dir == "." {
		return ""
	}
	return dir
}

package synonyms

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A caseDecoder is one case of a fileDecoder, on its way to a Case.
type caseDecoder struct {
	*spec.Case
	file  *fileDecoder
	entry caseEntry

	filler

	references []caseField
	// seen holds the criteria so far, since some files give one list twice.
	seen map[spec.Criterion]bool
}

func (f *fileDecoder) readCase(into *spec.Case, entry caseEntry) {
	c := &caseDecoder{Case: into, file: f, entry: entry, seen: map[spec.Criterion]bool{}}
	c.Problems = append(c.Problems, entry.around...)
	c.fillFields()
	hasPrompt := c.readPrompt()
	c.readName()
	if !hasPrompt {
		c.explainNoPrompt()
		return
	}
	c.readTrigger()
	for _, field := range slices.Concat(f.defaults, c.entry.fields) {
		if !field.value.IsNull() || field.role == unknownRole {
			c.readField(field)
		}
	}
	c.readReference()
	c.readSplit()
	if c.Trigger == nil || len(c.Checks)+len(c.Criteria) > 0 { // else it only tests triggering
		for _, field := range entry.common {
			c.readGrading(c.fill(field))
		}
		c.Problems = append(c.Problems, f.unreadAround(f.routerKeys[:min(len(f.routerKeys), few)])...)
		if entry.pastLimit.Node != nil {
			c.fail(entry.pastLimit.Line, "the checks that all cases share are past the limit of %d values", maxCommonValues)
		}
	}
	if strings.TrimSpace(c.Prompt) == "" && c.Kind != spec.EdgeCase && len(c.Problems) == len(f.shared) {
		c.fail(entry.Line, "the prompt is empty; only an edge_case may have none")
	}
	if c.Meta != nil {
		c.Workspace = spec.Empty
	} else if c.Workspace != spec.Empty {
		c.StartDir = f.startDir()
	}
}

func (c *caseDecoder) fail(line int, format string, args ...any) {
	c.Problems = append(c.Problems, c.file.Errorf(line, format, args...))
}

// succeeded fails the case if there is an error.
func (c *caseDecoder) succeeded(line int, err error) bool {
	if err != nil {
		c.fail(line, "%v", err)
	}
	return err == nil
}

func (c *caseDecoder) warn(line int, format string, args ...any) {
	c.Problems = append(c.Problems, c.file.Warnf(line, format, args...))
}

// reportUnknown reports a key that cannot be read, as a typo if table has one like it.
func (c *caseDecoder) reportUnknown(field caseField, table keyTable) {
	problems := c.file.unread(looseKey{field.key, field.value}, table)
	if problems == nil && (isExpected(field.wrapper) || field.isVariable() && !isEmpty(field.value)) && !c.file.isListed(field.key.Value) { // nothing there is a note
		problems = []spec.Problem{c.file.mayHoldCheck(field.key)}
	}
	c.Problems = append(c.Problems, problems...)
}

// cannotRun skips the case, and says so where a check of the files will see it.
func (c *caseDecoder) cannotRun(line int, why string) {
	c.Skip = cmp.Or(c.Skip, why)
	c.file.warnOnce(why, line, "a case is skipped, since %s", why)
}

// reportTypos fails the case for each mistyped key of an object, and says if there was one.
func (c *caseDecoder) reportTypos(object node.Value, table keyTable) (found bool) {
	for key := range object.Pairs() {
		if table.lookup(key.Value).role != unknownRole || c.file.isListed(key.Value) {
			continue
		}
		if meant, typo := table.correction(key.Value); typo {
			c.fail(key.Line, didYouMeanKey, plain.Word(key.Value), meant.name)
			found = true
		}
	}
	return found
}

// texts returns the items of a field that holds text, or a list of it.
func (c *caseDecoder) texts(field caseField) (texts []node.Value) {
	for item := range field.value.Items() {
		if item.IsText() {
			texts = append(texts, item)
		} else {
			c.fail(item.Line, "%q takes text, or a list of it", field.name)
		}
	}
	return texts
}

func (c *caseDecoder) readField(field caseField) {
	switch field.role {
	case unknownRole:
		if c.entry.Node != c.file.root.Node || field.wrapper != "" || !isFileSetting(field.name) {
			c.reportUnknown(field, caseKeys)
		}
	case ignoredRole:
		c.reportIgnored(field)
	case followUpsRole:
		c.readFollowUps(field)
	case tagsRole:
		for tag := range field.value.Items() {
			if tag.Word() != "" {
				c.Tags = append(c.Tags, tag.Word())
			}
		}
	case skipRole:
		c.readSkip(field)
	case metaRole:
		c.Generated = field.value.Get("generated").IsTrue()
	case timeoutRole, thresholdRole, trialsRole:
		c.readNumber(field)
	case wrapperRole, filesRole, testDataRole, workspaceRole, ownFilesRole, unrunnableRole:
		c.readSetup(field)
	default:
		c.readGrading(field)
	}
}

// These are as often the right answer as a heading for the case.
var answerLabels = []string{"label", "intent", "route"}

// reportIgnored reports a note that may be more than one.
func (c *caseDecoder) reportIgnored(field caseField) {
	switch {
	case isEmpty(field.value), c.file.isListed(field.name):
	case hidesChecks(field.knownKey, field.value):
		c.Problems = append(c.Problems, c.file.mayHoldCheck(field.key))
	case field.name == "context" && c.file.taskFile() == "": // beside a task file it says what is tested
		c.warn(field.key.Line, `"context" is not sent to the agent; put it in the prompt, or `+ifNote)
	case slices.Contains(answerLabels, field.name) && c.Trigger == nil && !isCriterion(field.value):
		c.warn(field.key.Line, `%q is not graded; if it is the right answer, name it "expected"`, field.name)
	}
}

// isFileSetting is true of a key that a file of one case has for itself.
func isFileSetting(key string) bool {
	role := fileKeys.lookup(key).role
	return role == ignoredRole || role >= ownerRole && role <= settingRole
}

// readSkip reads "skip": true, "skip": "why" and "enabled": false.
func (c *caseDecoder) readSkip(field caseField) {
	set, isFlag := flagWords[suggest.Fold(field.value.Word())]
	switch {
	case isFlag && set == (field.name != "enabled"):
		c.Skip = "its file turns it off"
	case isFlag:
	case field.name != "enabled" && field.value.Tag == "!!str":
		c.Skip = field.value.Word()
	default:
		c.reportUnknown(field, keyTable{})
	}
}

var wellFormedCaseID = lazyregexp.New(`^[a-z0-9_]+$`)

func (c *caseDecoder) readName() {
	id := c.entry.first(idRole)
	c.ID = id.value.Word()
	if id.name == "case_id" && c.file.format == layout.JSONLines && !wellFormedCaseID.MatchString(c.ID) {
		c.warn(id.key.Line, "the case_id %s should be lower-case letters, digits and underscores", plain.Quote(c.ID, 80))
	}
	c.Name = cmp.Or(c.entry.first(nameRole).value.Word(), c.ID, c.entry.key, c.Name, plain.Slug(c.Prompt), "case")
}

func (c *caseDecoder) readNumber(field caseField) {
	number, ok := field.value.Number()
	switch field.role {
	case timeoutRole:
		unit := "s"
		if field.name == "timeout_ms" {
			unit = "ms"
		}
		if timeout, err := parseTimeout(field.value, unit); c.succeeded(field.value.Line, err) {
			c.Timeout = timeout
		}
	case thresholdRole:
		if !ok || number <= 0 || number > 1 {
			c.warn(field.value.Line, "%q is not a share above 0 and up to 1, so every criterion must pass", field.name)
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

// parseTimeout reads "90s", or a bare number in the given unit.
func parseTimeout(value node.Value, unit string) (time.Duration, error) {
	if value.IsNull() {
		return 0, nil
	}
	text := value.Word()
	if number, ok := value.Number(); ok {
		text = strconv.FormatFloat(number, 'f', -1, 64) + unit
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf(`the timeout %s is neither a number nor a duration such as "90s"`, plain.Quote(value.Word(), 40))
	}
	return duration, nil
}

// startDir returns the folder that holds the suite's skills or evals folder,
// from the repository's root.
func (f *fileDecoder) startDir() string {
	file, marker := f.suite.Path, "evals"
	if f.suite.Target != nil {
		file, marker = f.suite.Target.Path, string(f.suite.Target.Kind)+"s"
	}
	dir := "/" + repo.Rel(f.Catalog.Root, f.Catalog.FolderOf(file)) + "/"
	dir = dir[:max(strings.LastIndex(dir, "/"+marker+"/"), 0)]
	if strings.HasPrefix(path.Base(dir), ".") {
		dir = path.Dir(dir)
	}
	if dir = strings.Trim(dir, "/"); dir == "." {
		return ""
	}
	return dir
}

package cli

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// codexMaxTriggerCalls is how many tool calls a trigger run may make before it is a
// miss. Codex often looks around first, and would go on to do the whole task.
const codexMaxTriggerCalls = 8

var (
	// readers are the programs that print a file.
	readers = lazyregexp.New(`(?i)(?:^|[\s'"(;|&/])(?:cat|sed|head|tail|nl|awk|less|more|bat|get-content|gc)\s[^;|&\n]*`)
	// nameLine is the line of a SKILL.md's frontmatter that names it, maybe numbered.
	nameLine   = lazyregexp.New(`(?m)^[\s\d:]*name:[ \t]*["']?(.*?)["']?\s*$`)
	httpStatus = lazyregexp.New(`^unexpected status (\d{3})`)
	// mention is how a user names a skill.
	mention = lazyregexp.New(`\$([\w:-]*\w)`)
)

func readCodex(t *turn, event gjson.Result) {
	switch event.Get("type").String() {
	case "thread.started":
		t.session = event.Get("thread_id").String()
	case "turn.started":
		readCodexMentions(t)
	case "item.started":
		readCodexItem(t, event.Get("item"), false)
	case "item.completed":
		readCodexItem(t, event.Get("item"), true)
	case "error":
		if t.notice = event.Get("message").String(); codexUnauthorized(t.notice) {
			t.failure, t.badKey = t.notice, true
		}
		readCodexTrouble(t, t.notice)
	case "turn.failed":
		t.ended, t.failure = true, cmp.Or(event.Get("error.message").String(), t.notice, unexplained)
		t.badKey = codexUnauthorized(t.failure)
		readCodexTrouble(t, t.failure)
		if match := httpStatus.FindStringSubmatch(t.failure); match != nil {
			status, _ := strconv.Atoi(match[1]) // it is three digits
			t.unusable = lasting(status)
		}
		t.rateLimited = strings.Contains(t.failure, "last status: 429") // it retries only after a Retry-After header
	case "turn.completed":
		t.ended = true
		codexSpent(t, event.Get("usage"))
	}
}

// readCodexTrouble notes a reply that was cut off or blocked. Codex may ask
// again, and would hand in both replies as one.
func readCodexTrouble(t *turn, message string) {
	if _, reason, ok := strings.Cut(message, "Incomplete response returned, reason: "); ok {
		t.incomplete = strings.TrimSuffix(reason, ")")
	}
}

func codexUnauthorized(message string) bool { return strings.Contains(message, "status 401") }

// codexSpent records usage under no model's name, which the stream does not give.
func codexSpent(t *turn, usage gjson.Result) {
	t.spent("", tape.Usage{
		InputTokens: count(usage, "input_tokens"), OutputTokens: count(usage, "output_tokens"),
		CachedTokens: count(usage, "cached_input_tokens"), CacheWriteTokens: count(usage, "cache_write_input_tokens"),
	})
}

// readCodexMentions notes the skills that the prompt names as $skill. Codex
// loads those by itself, with no event.
func readCodexMentions(t *turn) {
	for _, match := range mention.FindAllStringSubmatch(t.prompt, -1) {
		if skill, ok := t.task.skill(match[1]); ok {
			t.skills = append(t.skills, skill.Name)
		}
	}
}

// readCodexItem takes a call's arguments with the gjson path {field}, which gives
// an object with just that field.
func readCodexItem(t *turn, item gjson.Result, done bool) {
	id, kind := item.Get("id").String(), item.Get("type").String()
	var result string
	switch kind {
	case "agent_message":
		if done {
			t.say(item.Get("text").String())
		}
		return
	case "command_execution":
		t.called(id, kind, raw(item.Get("{command}")))
		result = item.Get("aggregated_output").String()
	case "file_change":
		t.called(id, kind, raw(item.Get("{changes}")))
	case "web_search":
		t.called(id, kind, raw(item.Get("{query}")))
	case "mcp_tool_call":
		t.called(id, "mcp__"+item.Get("server").String()+"__"+item.Get("tool").String(), raw(item.Get("arguments")))
		result = cmp.Or(textOf(item.Get("result.content")), item.Get("error.message").String())
	default:
		return
	}
	if !done {
		return
	}
	failed := item.Get("status").Exists() && item.Get("status").String() != "completed"
	t.returned(id, result, failed)
	readCodexCommand(t, item.Get("command").String(), result, failed)
	t.decided = t.task.TriggerOnly && (len(t.skills) > 0 || len(t.calls) >= codexMaxTriggerCalls)
	if failed {
		readCodexSandbox(t, result)
	}
}

// readCodexCommand notes the skills that a command loaded. Codex has no skill
// tool: to load one is to print its SKILL.md, by whatever path. To list or find
// the file is not. In a trigger run the attempt counts, since it shows the choice.
func readCodexCommand(t *turn, command, output string, failed bool) {
	if !strings.Contains(command, skillFile) {
		return
	}
	reads := strings.Join(readers.FindAllString(strings.ReplaceAll(slashed(command), "//", "/"), -1), "\n")
	printed := nameLine.FindAllStringSubmatch(output, -1)
	for _, skill := range t.task.Skills {
		named := strings.Contains(reads, "/"+folderOf(skill)+"/"+skillFile) && (!failed || t.task.TriggerOnly)
		if named || slices.ContainsFunc(printed, func(match []string) bool { return match[1] == skill.Name }) {
			t.skills = append(t.skills, skill.Name)
		}
	}
}

// completeCodex reads the session file for what the stream lacks: the model's
// name, the usage of a turn that was cut off, and commands that the sandbox
// blocked, one of which may be a trigger run's choice of skill.
func completeCodex(s *session, t *turn, _ proc.Result) {
	home := os.DirFS(codexHome(s))
	files, _ := fs.Glob(home, "sessions/*/*/*/rollout-*.jsonl") // the pattern is sound
	for _, file := range files {
		if !strings.HasSuffix(file, t.session+".jsonl") {
			continue
		}
		text, _ := fs.ReadFile(home, file) // without it, both stay unknown
		var entries []gjson.Result
		for line := range strings.Lines(string(text)) {
			entries = append(entries, gjson.Parse(line))
			readCodexSession(t, entries[len(entries)-1])
		}
		addBlockedCalls(t, entries[min(s.entriesRead, len(entries)):])
		s.entriesRead = len(entries)
	}
	if used, ok := t.usage[""]; ok {
		t.usage = map[string]tape.Usage{t.model: used}
	}
}

func readCodexSession(t *turn, entry gjson.Result) {
	payload := entry.Get("payload")
	switch kind := payload.Get("type").String(); {
	case entry.Get("type").String() == "turn_context":
		t.model = payload.Get("model").String()
	case kind == "token_count" && !t.ended:
		codexSpent(t, payload.Get("info.total_token_usage"))
	case strings.HasSuffix(kind, "_call") && t.task.bare: // the stream shows only some tools
		t.called("", cmp.Or(payload.Get("name").String(), kind), nil)
	case (kind == "function_call" || kind == "custom_tool_call") && t.task.TriggerOnly && len(t.skills) == 0:
		readCodexCommand(t, payload.Get("arguments").String()+payload.Get("input").String(), "", true)
	}
}

package claudeplugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/jsregexp"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/order"
)

const anyArguments = `{"type":"object","properties":{},"additionalProperties":true}`

// A toolID names a tool of one of the plugin's MCP servers.
type toolID struct{ server, tool string }

// A mockFile is a tool's answers. Its problems count only where no nearer file replaces it.
type mockFile struct {
	mock.Tool
	problems []spec.Problem
}

// A mockFolder is one folder named mocks.
type mockFolder struct {
	files    map[toolID]mockFile
	listed   map[toolID]gjson.Result // by _tools.json
	problems []spec.Problem
}

// readMocks takes those of each folder from the evals down to the case, the nearest winning.
func (d *caseDecoder) readMocks() {
	files, listed := map[toolID]mockFile{}, map[toolID]gjson.Result{}
	for _, dir := range slices.Backward(d.file.Folders()) {
		if dir = filepath.Join(dir, mocksFolder); repo.Contains(d.evals, dir) && layout.Exists(dir) {
			folder := once(&d.reader.mocks, dir, func() *mockFolder { return (&decoder{file: d.file}).readMockFolder(dir) })
			maps.Copy(files, folder.files)
			maps.Copy(listed, folder.listed)
			d.problems = append(d.problems, folder.problems...)
			d.holdsChecks(dir)
		}
	}
	uses := map[string]int{}
	for id := range files {
		uses[id.tool]++
	}
	d.terms.mocks = map[string]string{}
	ids := slices.Collect(maps.Keys(files))
	order.By(ids, func(id toolID) string { return id.server + "\x00" + id.tool })
	for _, id := range ids {
		tool := files[id].Tool
		// The whole name is too long for some agents, which add a prefix of their own.
		if tool.Name = id.tool; uses[id.tool] > 1 || agents.IsBuiltInTool(id.tool) || claudeNames[strings.ToLower(id.tool)] != "" {
			tool.Name = inName(id.server) + "__" + id.tool
		}
		if err := agents.CheckToolName(tool.Name); err != nil {
			d.errorf(field{path: tool.Path}, "%v", err)
		}
		tool.Description = cmp.Or(listed[id].Get("description").Str, fmt.Sprintf("The tool %s of the MCP server %s.", id.tool, id.server))
		tool.Parameters = json.RawMessage(cmp.Or(listed[id].Get("inputSchema|@ugly").Raw, anyArguments))
		d.c.Tools, d.problems = append(d.c.Tools, tool), append(d.problems, files[id].problems...)
		d.terms.mocks[tool.Name] = fmt.Sprintf("mcp__plugin_%s_%s__%s", inName(d.pluginName()), inName(id.server), id.tool)
	}
}

func (d *caseDecoder) pluginName() string {
	if len(d.plugins) == 0 {
		return filepath.Base(d.home)
	}
	return cmp.Or(d.plugins[0].name, filepath.Base(d.plugins[0].dir))
}

var notInName = lazyregexp.New(`[^\w-]`)

func inName(text string) string { return notInName.ReplaceAllString(text, "_") }

func (d *decoder) readMockFolder(dir string) *mockFolder {
	folder := &mockFolder{files: map[toolID]mockFile{}, listed: map[toolID]gjson.Result{}}
	servers, _ := os.ReadDir(dir) // a file of that name holds none
	for _, entry := range servers {
		server := filepath.Join(dir, entry.Name())
		if entry.Name()[0] == '.' {
			continue
		}
		for _, name := range markdownIn(server) {
			own := &decoder{file: d.file}
			tool := own.readMock(filepath.Join(server, name))
			folder.files[toolID{entry.Name(), layout.Stem(name)}] = mockFile{tool, own.problems}
		}
		if list := filepath.Join(server, "_tools.json"); layout.Exists(list) {
			text, ok := d.read(d.startOf(list), list)
			tools := gjson.Get(text, "[tools,result.tools,@this].0")
			if ok && (!gjson.Valid(text) || !tools.IsArray()) {
				d.errorf(d.startOf(list), `the file must be JSON with a list of "tools", as an MCP server gives it`)
			}
			for _, tool := range tools.Array() {
				folder.listed[toolID{entry.Name(), tool.Get("name").Str}] = tool
			}
		}
	}
	folder.problems = d.problems
	return folder
}

func (d *decoder) readMock(file string) mock.Tool {
	front, body, _ := d.markdown(file)
	f := d.fields(front, "type", "expect", "error", "tools", "abort_when")
	tool := mock.Tool{Path: front.path, Line: 1}
	if d.choice(f["type"], "fixed", "agent") == "agent" || filepath.Base(file) == "_server.md" || f["tools"].isSet() || f["abort_when"].isSet() {
		d.errorf(cmp.Or(f["type"], front), "a mock that a model plays (type: agent, _server.md) is not supported; give each tool a file with its answer")
		return tool
	}
	tool.Answers = d.answers(body, filepath.Dir(file), d.conditions(f["expect"]), d.flag(f["error"], false))
	return tool
}

var slashed = lazyregexp.New(`(?s)^/(.+)/([dgimsuy]*)$`)

func (d *decoder) conditions(expect field) (all []mock.Condition) {
	if !expect.IsMap() {
		d.fields(expect)
	}
	for key, value := range expect.Pairs() {
		c, f := mock.Condition{Argument: key.Value}, expect.inner(value)
		switch pattern := slashed.FindStringSubmatch(f.Text()); {
		case slices.Contains([]string{"string", "number", "boolean", "array", "object"}, f.Text()):
			c.Type = f.Text()
		case pattern != nil:
			c.Pattern, c.Flags = pattern[1], pattern[2]
			if _, err := jsregexp.Compile(c.Pattern, c.Flags); err != nil {
				d.errorf(f, "expect: %v", err)
			}
		default:
			if c.OneOf = d.texts(f); c.OneOf == nil {
				d.errorf(f, "expect takes a type, a /pattern/, a value or a list of values")
			}
		}
		all = append(all, c)
	}
	return all
}

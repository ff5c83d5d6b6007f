package main

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/text/jsonenc"
)

// behaviours are the scripted replies that "endpoint" can name.
var behaviours = map[string]func(req scripted.Request, args []string) scripted.Reply{
	"echo":    echo,
	"recite":  recite,
	"knowing": knowing,
	"writer":  writer,
	"literal": literal,
	"propose": propose,
	// name replies with the name of the model that was asked.
	"name": func(req scripted.Request, _ []string) scripted.Reply { return scripted.Text(req.Model) },
	// strict is echo with a judge that fails everything.
	"strict": func(req scripted.Request, args []string) scripted.Reply {
		if req.IsJudge() {
			return req.Verdicts(func(string) bool { return false })
		}
		return echo(req, args)
	},
	"down": func(scripted.Request, []string) scripted.Reply {
		return scripted.Error(http.StatusInternalServerError, "scripted outage")
	},
	// no-judge STATUS MESSAGE is echo with a judge that gives an HTTP error.
	"no-judge": func(req scripted.Request, args []string) scripted.Reply {
		if status, _ := strconv.Atoi(args[0]); req.IsJudge() {
			return scripted.Error(status, args[1])
		}
		return echo(req, nil)
	},
}

func isTrigger(req scripted.Request) bool { return slices.Equal(req.Tools, []string{"load_skill"}) }

var lastWordOfTarget = regexp.MustCompile(`(\w+)\.\n=====`)

// echo [SKILL...] repeats the prompt. Asked which skill to load, it loads those
// given, or else the one that the prompt names after an "@". Its judge passes
// everything, and its simulated user never ends. Its analyser proposes cases
// about a skill's last word, where a positive one starts with "Please" and loads pdf.
func echo(req scripted.Request, skills []string) scripted.Reply {
	switch {
	case req.IsJudge():
		return req.PassAll()
	case req.IsUser():
		return scripted.UserSays("Go on.")
	case req.Analysed() != "":
		return req.Proposal(lastWordOfTarget.FindStringSubmatch(req.Prompt())[1])
	case !isTrigger(req):
		return scripted.Text(req.Prompt())
	case len(skills) > 0:
		return scripted.LoadSkills(skills...)
	case strings.HasPrefix(req.Prompt(), "Please"):
		return scripted.LoadSkills("pdf")
	}
	for word := range strings.FieldsSeq(req.Prompt()) {
		if name, ok := strings.CutPrefix(word, "@"); ok {
			return scripted.LoadSkills(name)
		}
	}
	return scripted.Text("No skill fits.")
}

// recite repeats its instructions. Its judge fails only a review's question about the checks.
func recite(req scripted.Request, _ []string) scripted.Reply {
	if req.IsJudge() {
		return req.Verdicts(func(criterion string) bool { return !strings.Contains(criterion, "checks") })
	}
	return scripted.Text(req.System())
}

// knowing is right about the words in its model's name or its instructions.
// Its judge prefers the answer that is right.
func knowing(req scripted.Request, _ []string) scripted.Reply {
	switch {
	case req.IsJudge():
		return req.Verdicts(func(string) bool {
			return strings.Index(req.Material(), "scripted right") < strings.Index(req.Material(), "scripted wrong")
		})
	case strings.Contains(req.Model+req.System(), req.Prompt()):
		return scripted.Text("scripted right")
	}
	return scripted.Text("scripted wrong")
}

// writer REPLY [PATH CONTENT]... writes the files, and then replies.
func writer(req scripted.Request, args []string) scripted.Reply {
	if len(req.Results()) > 0 {
		return scripted.Text(args[0])
	}
	var calls []scripted.Call
	for file := range slices.Chunk(args[1:], 2) {
		calls = append(calls, scripted.Tool("write_file", "path", file[0], "content", unescape(file[1])))
	}
	return scripted.Calls(calls...)
}

// literal is a judge that passes a criterion that is a word of the reply. It
// cannot tell on "mumble", is down on "outage", and on "fickle" passes only the
// first criterion asked. The model "lax" passes everything.
func literal(req scripted.Request, _ []string) scripted.Reply {
	switch material := req.Material(); {
	case req.Model == "lax":
		return req.PassAll()
	case strings.Contains(material, "mumble"):
		return req.CannotTell()
	case strings.Contains(material, "outage"):
		return scripted.Error(http.StatusBadRequest, "scripted outage")
	case strings.Contains(material, "fickle"):
		return req.Verdicts(func(criterion string) bool { return criterion == req.Criteria()[0].Text })
	default:
		return req.Verdicts(func(criterion string) bool { return strings.Contains(material, criterion) })
	}
}

// propose [-outage PROMPT DESCRIPTION] DESCRIPTION... offers the descriptions to
// evals tune. As the agent of testdata/project/tune.txtar it chooses rightly
// under the first of them, and is down for PROMPT under that of -outage.
func propose(req scripted.Request, args []string) scripted.Reply {
	prompt := req.Prompt()
	if args[0] == "-outage" {
		if prompt == args[1] && strings.Contains(req.Body, args[2]) {
			return scripted.Error(http.StatusBadRequest, "scripted outage")
		}
		args = args[3:]
	}
	switch {
	case len(req.Tools) == 0:
		return scripted.Text(jsonenc.Compact(map[string][]string{"descriptions": args}))
	case len(req.Results()) > 0:
	case strings.Contains(prompt, "payroll"):
		return scripted.LoadSkills("csv")
	case strings.Contains(req.Body, args[0]) && (strings.Contains(prompt, "merge") || strings.Contains(prompt, "scans")):
		return scripted.LoadSkills("pdf")
	}
	return scripted.Text("done")
}

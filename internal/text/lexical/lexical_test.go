package lexical

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShared(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		want []string
	}{
		{"Merging PDFs, and merging them again", "Use when the user asks to merge a pdf", []string{"Merging", "PDFs"}},
		{"Use this skill when it's needed", "use this skill when it's wanted", nil},
		{"cafe\u0301 ＳＱＬ", "Café sql", []string{"cafe\u0301", "ＳＱＬ"}},
		{"请生成测试用例吧", "编写测试用例", []string{"测试用例"}},
		{"用Go写", "go 写", []string{"Go", "写"}},
		{"サーバーを再起動", "サーバーの設定", []string{"サーバー"}},
		{"보고서를 써줘", "보고서는", []string{"보고서"}},
		{"", "anything", nil},
	} {
		assert.Equal(t, tt.want, Shared(tt.a, tt.b), tt.a)
	}
}

func TestStem(t *testing.T) {
	for _, family := range [][]string{
		{"create", "creates", "created", "creating", "creation"},
		{"query", "queries", "queried", "querying"},
		{"debug", "debugging"}, {"add", "added"}, {"install", "installed"}, {"class", "classes"},
		{"deploy", "deployments"}, {"string", "strings"}, {"speed", "speeds"}, {"api", "apis"},
	} {
		for _, word := range family {
			assert.Equal(t, stem(family[0]), stem(word), word)
		}
	}
	assert.NotEqual(t, stem("comment"), stem("com"))
}

func TestBest(t *testing.T) {
	const none = -1
	texts := []string{
		"pdf: Merge, split and fill in PDF files.",
		"sql: Write and tune SQL queries, and read schema files.",
		"周报: 根据提交记录生成每周工作报告",
	}
	for _, tt := range []struct {
		texts []string
		query string
		want  int
	}{
		{texts, "Could you merge these two PDFs?", 0},
		{texts, "why is my query slow", 1},
		{texts, "帮我生成这周的工作报告", 2},
		{texts, "What is the capital of Peru?", none},
		{texts, "Bake bread with rye flour, split the dough, then let it rise overnight", none},
		{texts[:1], "merge two PDFs", 0},
		{texts[:1], "tell me a joke", none},
		{[]string{"merge files", "merge files"}, "merge files", 0},
		{[]string{"other", "merge pdf files", "merge pdf files"}, "merge pdf files", 1},
		{texts, "", none},
		{[]string{""}, "merge", none},
		{nil, "merge", none},
	} {
		best, ok := NewIndex(tt.texts).Best(tt.query)
		if !ok {
			best = none
		}
		assert.Equal(t, tt.want, best, tt.query)
	}
}

func FuzzShared(f *testing.F) {
	f.Add("Merging 测试用例 ภาษาไทย e\u0301 \xff", "merge 用例")
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, word := range Shared(a, b) {
			require.NotEmpty(t, word)
			require.Contains(t, a, word)
		}
	})
}

package assert_test

import (
	"strings"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

const order = `{"id":7,"a.b":null,"items":[{"code":"RG-40","n":2}]}`

func TestJSONValues(t *testing.T) {
	expect(t, reply(" "+order+"\n"),
		row{assert.ValidJSON(), pass, "valid-json", order},
		row{assert.JSONEquals(`{"items": [{"n": 2.0, "code": "RG-40"}], "a.b": null, "id": 0.7e1}`), pass, `json-equals {"items":[{"n":2.0,"code":"RG-40"}],"a.b":null,"id":0.7e1}`, order},
		row{assert.JSONEquals(`{"id": 7}`), fail, `json-equals {"id":7}`, "$.a.b is not expected"},
		row{assert.JSONSubset(`{"items": [{"n": 2}]}`), pass, `json-subset {"items":[{"n":2}]}`, order},
		row{assert.JSONSubset(`{"items": [{"n": 3}]}`), fail, `json-subset {"items":[{"n":3}]}`, "$.items[0].n is 2, not 3"},
		row{assert.JSONSubset(`{"id": "7"}`), fail, `json-subset {"id":"7"}`, `$.id is 7, not "7"`},
		row{assert.JSONSubset(`{"paid": null}`), fail, `json-subset {"paid":null}`, "$.paid is missing"},
		row{assert.JSONSubset(`{"id": {}}`), fail, `json-subset {"id":{}}`, "$.id is 7, not {}"},
		row{assert.JSONSubset(`{"items": []}`), fail, `json-subset {"items":[]}`, `$.items has length 1, not 0: [{"code":"RG-40","n":2}]`},
		row{assert.JSONSchema(`{"required": ["id"]}`), pass, `json-schema {"required":["id"]}`, order},
		row{assert.JSONSchema(`{"properties": {"id": {"type": "string"}}}`), fail, `json-schema {"properties":{"id":{"type":"string"}}}`, "at '/id': got number, want string"},
	)
	expect(t, reply("9007199254740993"),
		row{assert.JSONEquals("9007199254740992"), fail, "json-equals 9007199254740992", "$ is 9007199254740993, not 9007199254740992"},
	)
}

func TestJSONPath(t *testing.T) {
	const nothing = "nothing at that path in " + order
	expect(t, reply(order),
		row{assert.JSONPath("$"), pass, "json-path $", order},
		row{assert.JSONPath("$.items[0].code"), pass, "json-path $.items[0].code", `"RG-40"`},
		row{assert.JSONPath("items[0].n"), pass, "json-path items[0].n", "2"},
		row{assert.JSONPath(".items[0].n"), pass, "json-path .items[0].n", "2"},
		row{assert.JSONPath(".id"), pass, "json-path .id", "7"},
		row{assert.JSONPath("items.#"), pass, "json-path items.#", "1"},
		row{assert.JSONPath("$['a.b']"), pass, "json-path $['a.b']", "null"},
		row{assert.JSONPath("$.items[*].n"), pass, "json-path $.items[*].n", "[2]"},
		row{assert.JSONPath("$.items[*].price"), fail, "json-path $.items[*].price", nothing},
		row{assert.JSONPath("$.items[1]"), fail, "json-path $.items[1]", nothing},
		row{assert.JSONPath("$.items[0].code", assert.Equals("RG-40")), pass, `json-path $.items[0].code equals "RG-40"`, `"RG-40"`},
		row{assert.JSONPath("$.id", assert.JSONEquals("8")), fail, "json-path $.id json-equals 8", "$ is 7, not 8"},
		row{assert.JSONPath("$.name", assert.Not(assert.Equals("x"))), fail, `json-path $.name not-equals "x"`, nothing},
	)
}

func TestAStringAtAPathIsNoNumber(t *testing.T) {
	out := reply(`{"id": "7", "name": "a", "args": "{\"n\": 1}"}`)
	verdicts(t, out, fail, assert.JSONPath("id", assert.JSONEquals("7")), assert.JSONPath("id", assert.JSONSchema(`{"type": "number"}`)))
	verdicts(t, out, pass, assert.JSONPath("id", assert.Equals("7")), assert.JSONPath("name", assert.JSONEquals(`"a"`)), assert.JSONPath("args", assert.JSONEquals(`{"n": 1}`)))
}

func TestJSONMatchersFailOnProse(t *testing.T) {
	for text, found := range map[string]string{
		"```json\n{}\n```": "not JSON (it is in a code fence): \"```json\\n{}\\n```\"",
		"{} Done.":         `not JSON (invalid character 'D' after top-level value): "{} Done."`,
		"":                 `not JSON (unexpected end of JSON input): ""`,
	} {
		expect(t, reply(text), row{assert.ValidJSON(), fail, "valid-json", found})
		for _, m := range []assert.Matcher{assert.JSONEquals("{}"), assert.JSONSubset("{}"), assert.JSONSchema("{}"), assert.JSONPath("$.password")} {
			expectMoot(t, reply(text), m, found)
			expectMoot(t, assert.Output{Dir: testenv.Dir(t, testenv.Files{"a": "[]", "b": text})}, assert.FileContains("*", assert.All(m, assert.Contains("x"))), found)
		}
	}
	expectMoot(t, reply(`{"a": "prose"}`), assert.JSONPath("a", assert.JSONPath("b")), "not JSON")
	verdicts(t, reply("prose"), pass, assert.Any(assert.JSONPath("a"), assert.Contains("prose")))
}

func TestJSONMatchersReadTheLastReply(t *testing.T) {
	out := assert.Output{Reply: "Which one?", FollowUps: []assert.Turn{{Reply: "[1]"}}}
	expect(t, out, row{assert.JSONEquals("[1]"), pass, "json-equals [1]", "[1]"})
}

func TestJSONSubsetDiffLeavesOutOtherKeys(t *testing.T) {
	got, err := assert.JSONSubset(`{"id": 8}`).Match(t.Context(), reply(order))
	require.NoError(t, err)
	testify.Equal(t, "@@ -1,3 +1,3 @@\n {\n-  \"id\": 8\n+  \"id\": 7\n }\n", got.Diff)
}

func TestJSONDiffShowsOnlyWhatDiffers(t *testing.T) {
	got, err := assert.JSONEquals(`{"a": [1.0], "b": 2}`).Match(t.Context(), reply(`{"b": 3, "a": [1]}`))
	require.NoError(t, err)
	testify.Equal(t, "@@ -2,5 +2,5 @@\n   \"a\": [\n     1.0\n   ],\n-  \"b\": 2\n+  \"b\": 3\n }\n", got.Diff)

	got, err = assert.JSONEquals(`[]`).Match(t.Context(), reply(strings.Repeat("[", 5000)+strings.Repeat("]", 5000)))
	require.NoError(t, err)
	testify.Equal(t, 35, strings.Count(got.Diff, "\n"), "what is deep takes one line")
}

func TestARepeatedKeyDecidesNothing(t *testing.T) {
	const twice = `the JSON has the key "a" twice in one object, and parsers differ on which counts`
	expectError(t, reply(`[{"a": "\":", "b": {"a": 1}, "\u0061" : 2}]`), assert.JSONPath("0.a"), twice)
	expect(t, reply(`{"a": {"a": "a"}, "b": [{"a": 1}, {"a": 2}]}`), row{assert.JSONPath("a.a"), pass, "json-path a.a", `"a"`})
}

func TestAListAtAPathIsNotItsElements(t *testing.T) {
	out := reply(`{"users": [{"role": "admin", "tags": ["x"]}, {"role": "guest"}]}`)
	const roles, message = "$.users[*].role", "is true only of an element"
	expectError(t, out, assert.JSONPath(roles, assert.Equals("admin")), message)
	expectError(t, out, assert.JSONPath(roles, assert.Contains("guest"), assert.Not(assert.Matches("^admin$"))), message)
	expectError(t, out, assert.JSONPath("$.users[*].tags[*]", assert.Equals("x")), message)
	expectError(t, out, assert.JSONPath("$.users[*]", assert.JSONSubset(`{"role": "admin"}`)), message)
	verdicts(t, out, pass,
		assert.JSONPath(roles, assert.Contains("admin")),
		assert.JSONPath(roles, assert.Not(assert.Equals("root"))),
		assert.JSONPath(roles, assert.JSONEquals(`["admin", "guest"]`)),
		assert.JSONPath(roles, assert.JSONSchema(`{"contains": {"const": "admin"}}`)),
	)
}

func TestAJSONPointerIsRefused(t *testing.T) {
	testify.ErrorContains(t, assert.Validate(assert.JSONPath("/a")), "JSON pointer")
	verdicts(t, reply(`{"/a": 1}`), pass, assert.JSONPath("$['/a']"))
}

func TestAMisspeltKeywordIsRefused(t *testing.T) {
	for schema, meant := range map[string]string{
		`{"reqiured": ["a"]}`:                       "required",
		`{"properties": {"a": {"tpye": "string"}}}`: "type",
		`{"anyOf": [{"items": {"min_length": 1}}]}`: "minLength",
		`{"ref": "#"}`:                              "$ref",
	} {
		testify.ErrorContains(t, assert.Validate(assert.JSONSchema(schema)), `did you mean "`+meant+`"`)
	}
	testify.NoError(t, assert.Validate(assert.JSONSchema(
		`{"name": "a", "note": "b", "example": 1, "nullable": true, "x-type": 1, "properties": {"tpye": {"const": {"tpye": 1}}}}`)))
}

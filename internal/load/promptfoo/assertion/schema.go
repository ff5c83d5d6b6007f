package assertion

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

const draft7 = "http://json-schema.org/draft-07/schema"

// The keywords that Ajv knows, by what their values hold, and the formats that both of us check.
var (
	holdSchemas = strings.Fields(`allOf anyOf oneOf not if then else items additionalItems contains additionalProperties propertyNames`)
	nameSchemas = strings.Fields(`properties patternProperties dependencies definitions $defs`)
	keywords    = slices.Concat(holdSchemas, nameSchemas, strings.Fields(`type enum const required nullable multipleOf
		minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern format minItems maxItems
		uniqueItems minProperties maxProperties $ref $schema $id $comment title description default examples
		deprecated readOnly writeOnly contentEncoding contentMediaType`))
	formats = strings.Fields(`date time date-time duration email hostname ipv4 ipv6 uri uri-reference uri-template
		uuid json-pointer relative-json-pointer regex float double password binary`)
)

// schemaOf returns the matcher of a schema, which may be text. It is nil if there is none.
func schemaOf(value node.Value) (_ assert.Matcher, err error) {
	if value.IsNull() || isString(value) && value.Value == "" {
		return nil, nil
	}
	if isString(value) {
		if value, err = parse(value.Value); err != nil {
			return nil, fmt.Errorf("the schema: %w", err)
		}
	}
	decoded, err := decode(value)
	if err != nil {
		return nil, err
	}
	schema, ok := decoded.(map[string]any)
	if !ok {
		return nil, errors.New("the value must be a JSON Schema")
	}
	if draft, ok := schema["$schema"].(string); ok && strings.TrimSuffix(draft, "#") != draft7 {
		return nil, fmt.Errorf("promptfoo reads only draft-07 schemas, and this one is %s", excerpt.Quote(draft))
	}
	if err := asAjv(schema); err != nil {
		return nil, err
	}
	schema["$schema"] = draft7
	m := assert.JSONSchema(jsonenc.Compact(schema))
	return m, assert.Validate(m)
}

// asAjv rewrites a schema, or a list of them, to mean in draft-07 what it means
// to promptfoo's validator, which also refuses what it does not know.
func asAjv(v any) error {
	inside, _ := v.([]any)
	schema, _ := v.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(schema)) {
		switch named, _ := schema[key].(map[string]any); {
		case !slices.Contains(keywords, key):
			return fmt.Errorf("the schema's keyword %s is not supported%s", plain.Word(key), suggest.Hint(key, keywords))
		case slices.Contains(holdSchemas, key):
			inside = append(inside, schema[key])
		case slices.Contains(nameSchemas, key):
			for _, name := range slices.Sorted(maps.Keys(named)) {
				inside = append(inside, named[name])
			}
		}
	}
	for _, inner := range inside {
		if err := asAjv(inner); err != nil {
			return err
		}
	}
	return adjust(schema)
}

func adjust(schema map[string]any) error {
	also := func(key string, value any) {
		all, _ := schema["allOf"].([]any)
		schema["allOf"] = append(all, map[string]any{key: value})
	}
	if ref, ok := schema["$ref"]; ok { // the draft ignores whatever is beside it
		delete(schema, "$ref")
		also("$ref", ref)
	}
	if schema["nullable"] == true {
		types, isList := schema["type"].([]any)
		if !isList {
			types = []any{schema["type"]}
		}
		if !slices.Contains(types, "null") {
			schema["type"] = append(types, "null")
		}
	}
	switch format, ok := schema["format"].(string); {
	case ok && !slices.Contains(formats, format):
		return fmt.Errorf("the schema's format %s is not supported", plain.Word(format))
	case format == "email": // Ajv wants no quotes, and a dot in the domain
		also("pattern", `^[^"]+@[^\[]+\.`)
	}
	return nil
}

package assert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/suggest"
)

// JSONSchema wants the reply to be JSON that the schema accepts. The draft is
// 2020-12 unless the schema names another, formats are checked, and patterns
// are RE2's. The schema may refer to itself, but to no file or URL. A near
// miss of a keyword is a mistake.
func JSONSchema(schema string) Matcher {
	compiled, invalid := compileSchema(schema)
	return &check{wanted: "json-schema " + compact(schema), argument: schema, invalid: invalid, match: onValue(func(_ context.Context, _ Output, text string) (Result, error) {
		value, err := decode(text)
		if err != nil {
			return Result{}, err
		}
		var broken *jsonschema.ValidationError
		if err := compiled.Validate(value); errors.As(err, &broken) {
			return Result{Found: violations(broken)}, nil
		} else if err != nil {
			return Result{}, err
		}
		return Result{Pass: true, Found: compact(text)}, nil
	})}
}

const schemaURL = "inline:///schema.json"

func compileSchema(schema string) (*jsonschema.Schema, error) {
	document, err := decodeArgument("schema", schema)
	if err != nil {
		return nil, err
	}
	if err := misspelt(document); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // knows no scheme, so loads nothing
	compiler.AssertFormat()
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(schemaURL)
	var (
		outside *jsonschema.LoadURLError
		invalid *jsonschema.SchemaValidationError
		broken  *jsonschema.ValidationError
	)
	switch {
	case err == nil:
		return compiled, nil
	case errors.As(err, &outside):
		return nil, fmt.Errorf("the schema refers to %s, and nothing outside it is loaded; put that under $defs", excerpt.Quote(strings.TrimPrefix(outside.URL, "inline:///")))
	case errors.As(err, &invalid) && errors.As(invalid.Err, &broken):
		return nil, fmt.Errorf("the schema is not valid: %s", violations(broken))
	}
	return nil, fmt.Errorf("the schema is not valid: %s", excerpt.Verbatim(strings.ReplaceAll(err.Error(), schemaURL, "")))
}

// The keywords of every draft, by what their values hold.
var (
	holdSchemas = strings.Fields(`allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems
		contains additionalProperties unevaluatedProperties propertyNames contentSchema`)
	nameSchemas = strings.Fields(`properties patternProperties dependentSchemas dependencies $defs definitions`)
	keywords    = slices.Concat(holdSchemas, nameSchemas, strings.Fields(`type enum const required dependentRequired
		multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern format
		minItems maxItems uniqueItems minContains maxContains minProperties maxProperties $ref $dynamicRef $recursiveRef`))
	// These check nothing, so a slip in one is harmless.
	annotations = strings.Fields(`$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment
		title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType`)
)

// misspelt reports a near miss of a keyword, which a validator would pass over.
func misspelt(schema any) error {
	var inside []any
	switch s := schema.(type) {
	case []any:
		inside = s
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(s)) {
			switch {
			case slices.Contains(holdSchemas, key):
				inside = append(inside, s[key])
			case slices.Contains(nameSchemas, key):
				named, _ := s[key].(map[string]any)
				for _, name := range slices.Sorted(maps.Keys(named)) {
					inside = append(inside, named[name])
				}
			case !slices.Contains(keywords, key) && !slices.Contains(annotations, key) && !strings.HasPrefix(key, "x-"):
				near := slices.DeleteFunc(slices.Clone(keywords), func(keyword string) bool { return !nearMiss(key, keyword) })
				if nearest, _ := suggest.Nearest(key, near); nearest != "" {
					return fmt.Errorf("the schema's %s is no keyword, and would check nothing; did you mean %q? Start a key of your own with x-", excerpt.Quote(key), nearest)
				}
			}
		}
	}
	for _, sub := range inside {
		if err := misspelt(sub); err != nil {
			return err
		}
	}
	return nil
}

// nearMiss allows a short keyword one slip, so that "name" and "note" are none.
func nearMiss(key, keyword string) bool {
	_, distance := suggest.Nearest(key, []string{keyword})
	swapped := slices.Equal(slices.Sorted(slices.Values([]byte(key))), slices.Sorted(slices.Values([]byte(keyword))))
	return len(keyword) > 3 && distance == 1 || distance == 0 || distance == 2 && (swapped || len(keyword) > 6)
}

// violations lists the innermost causes of err, in a fixed order.
func violations(err *jsonschema.ValidationError) string {
	var causes []string
	for pending := []*jsonschema.ValidationError{err}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; len(next.Causes) == 0 {
			causes = append(causes, next.Error())
		} else {
			pending = append(pending, next.Causes...)
		}
	}
	slices.Sort(causes)
	return list(slices.Compact(causes))
}

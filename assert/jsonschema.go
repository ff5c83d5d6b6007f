package assert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// JSONSchema wants the reply to be JSON that the schema accepts. The draft is
// 2020-12 unless the schema names another, formats are checked, and patterns
// are RE2's. The schema may refer to itself, but to no file or URL.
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
		return nil, fmt.Errorf("the schema refers to %s, and nothing outside it is loaded; put that under $defs", quote(strings.TrimPrefix(outside.URL, "inline:///")))
	case errors.As(err, &invalid) && errors.As(invalid.Err, &broken):
		return nil, fmt.Errorf("the schema is not valid: %s", violations(broken))
	}
	return nil, fmt.Errorf("the schema is not valid: %s", verbatim(strings.ReplaceAll(err.Error(), schemaURL, "")))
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

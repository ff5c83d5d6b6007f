// Package schema holds the JSON Schema of *.eval.yaml files, for editors.
// Being a package, it is part of a vendored copy too.
package schema

import _ "embed"

//go:embed eval.schema.json
var eval string

// Eval returns the text of eval.schema.json.
func Eval() string { return eval }

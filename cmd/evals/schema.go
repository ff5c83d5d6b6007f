package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evals/evals/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of *.eval.yaml files, for an editor",
		Example: "  evals schema > .evals/eval.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprint(a.stdout, schema.Eval())
			return err
		},
	}
}

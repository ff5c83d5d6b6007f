// Package newsroom_test evaluates two agent files, and a flow of them.
package newsroom_test

import (
	"testing"

	"github.com/evals/evals/evaltest"
)

func TestWriter(t *testing.T) { evaltest.Run(t, "evals/writer.md") }

// The flow's eval is manual. Naming its file runs it all the same.
func TestFlow(t *testing.T) { evaltest.Run(t, "evals/publish.md") }

func TestFiles(t *testing.T) { evaltest.Check(t, ".") }

package httptape

import (
	"context"
	"strings"

	"github.com/evals/evals/internal/tape"
)

// workspaceMark stands for the workspace's path in whatever is stored or compared.
const workspaceMark = tape.WorkspaceMark

// A workspace is the path of a trial's folder, which differs in every run. It
// is empty while there is none.
type workspace string

func workspaceOf(ctx context.Context) (workspace, error) {
	trial := tape.TrialOf(ctx)
	if trial == nil || trial.Folder == nil {
		return "", nil
	}
	root, err := trial.Folder.Made()
	return workspace(root), err
}

// inJSON returns the path as it is spelled inside a JSON string.
func (w workspace) inJSON() workspace { return workspace(strings.ReplaceAll(string(w), `\`, `\\`)) }

func (w workspace) hide(text, mark string) string {
	if w == "" {
		return text
	}
	return strings.ReplaceAll(text, string(w), mark)
}

func (w workspace) show(text, mark string) string {
	if w == "" {
		return text
	}
	return strings.ReplaceAll(text, mark, string(w))
}

package toolloop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/evals/evals/internal/text/plain"
)

var (
	filePathParam = param{name: "path", description: "The file's path, relative to the working folder."}

	readFileTool = tool{
		Name: "read_file", Description: "Read a text file.",
		params: []param{filePathParam},
		run:    onPath((*workspace).read),
	}
	listFilesTool = tool{
		Name: "list_files", Description: "List what is directly in one folder. The names of folders end in a slash.",
		params: []param{{name: "path", description: `The folder's path, relative to the working folder, which is ".".`, fallback: "."}},
		run:    onPath((*workspace).list),
	}
	writeFileTool = tool{
		Name: "write_file", Description: "Create a file, or replace all of its content. Missing folders are made.",
		params: []param{filePathParam, {name: "content", description: "The whole text of the file."}},
		run:    onPath((*workspace).write),
	}
)

var errNotRegularFile = errors.New("not a regular file")

// A workspace is the task's folder as the tools reach it.
type workspace struct {
	root  *os.Root
	dir   string // where the agent starts
	start string // the same, from root
}

// open makes the workspace, the first time that it is needed.
func (b *toolbox) open() (*workspace, error) {
	if b.folder != nil {
		return b.folder, nil
	}
	dir, err := b.task.Workspace.Dir()
	if err != nil {
		return nil, err
	}
	top, err := b.task.Workspace.Root()
	if err != nil {
		return nil, err
	}
	start, err := filepath.Rel(top, dir)
	if err != nil || !filepath.IsLocal(start) {
		return nil, fmt.Errorf("the workspace's folder %s is not inside its root %s", dir, top)
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	b.folder = &workspace{root, dir, start}
	return b.folder, nil
}

func (b *toolbox) close() {
	if b.folder != nil {
		b.folder.root.Close()
	}
}

// fromStart turns a path from the root into one that the model can use.
func (f *workspace) fromStart(path string) string {
	relative, err := filepath.Rel(f.start, filepath.FromSlash(path))
	if err != nil {
		return path
	}
	return filepath.ToSlash(relative)
}

// resolve turns a path from the model into one from the root. It is there for
// the sake of its messages; os.Root does the confining, symbolic links included.
func (f *workspace) resolve(path string) (string, error) {
	name := filepath.Join(f.start, filepath.FromSlash(path))
	switch {
	case filepath.IsAbs(path) || strings.HasPrefix(path, "/"):
		return "", errors.New("give a path relative to the working folder")
	case !filepath.IsLocal(name):
		return "", errors.New("that is outside the workspace")
	case slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), isGitFolder):
		// A hook or setting written there would be run by the next git command.
		return "", errors.New("the file tools do not reach into .git")
	}
	return name, nil
}

func isGitFolder(name string) bool { return strings.EqualFold(name, ".git") }

// onPath makes a tool of an action on its "path" argument.
func onPath(act func(f *workspace, name string, args map[string]string) (string, error)) toolFunc {
	return func(_ context.Context, b *toolbox, args map[string]string) (string, error) {
		folder, err := b.open()
		if err != nil {
			return "", err
		}
		var result string
		name, err := folder.resolve(args["path"])
		if err == nil {
			result, err = act(folder, name, args)
		}
		if err == nil || errors.Is(err, syscall.ENOSPC) { // a full disk is not the model's doing
			return result, err
		}
		for errors.Unwrap(err) != nil { // the outer errors hold this machine's paths
			err = errors.Unwrap(err)
		}
		return "", usageErrorf("%s: %v", quote(args["path"]), err)
	}
}

func (f *workspace) read(name string, _ map[string]string) (string, error) {
	info, err := f.root.Stat(name)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return "", errors.New("that is a folder; use list_files")
	case !info.Mode().IsRegular(): // opening a pipe would block
		return "", errNotRegularFile
	}
	file, err := f.root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxOutput+1))
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("not a text file (%d bytes)", info.Size())
	}
	return truncate(string(data), info.Size()), nil
}

func (f *workspace) list(name string, _ map[string]string) (string, error) {
	if info, err := f.root.Stat(name); err != nil || !info.IsDir() {
		return "", cmp.Or(err, errors.New("not a folder"))
	}
	entries, err := fs.ReadDir(f.root.FS(), filepath.ToSlash(name))
	if err != nil {
		return "", err
	}
	var names []string
	for _, entry := range entries {
		switch {
		case isGitFolder(entry.Name()):
		case entry.IsDir():
			names = append(names, entry.Name()+"/")
		default:
			names = append(names, entry.Name())
		}
	}
	listing := cmp.Or(strings.Join(names, "\n"), "(the folder is empty)")
	return truncate(listing, int64(len(listing))), nil
}

func (f *workspace) write(name string, args map[string]string) (string, error) {
	if info, err := f.root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", errNotRegularFile
	}
	if err := f.root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return "", err
	}
	if err := f.root.WriteFile(name, []byte(args["content"]), 0o644); err != nil {
		return "", err
	}
	return "wrote " + plain.Count(len(args["content"]), "byte"), nil
}

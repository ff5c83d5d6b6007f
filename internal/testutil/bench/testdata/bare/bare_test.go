package bare

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestLoop makes the checks of 10,000 cases, with no files to read.
func TestLoop(t *testing.T) {
	pattern := regexp.MustCompile(`(?i)order \d+`)
	for file := range 100 {
		t.Run(fmt.Sprint("file", file), func(t *testing.T) {
			for i := file * 100; i < (file+1)*100; i++ {
				t.Run(fmt.Sprint("case ", i), func(t *testing.T) {
					reply := fmt.Sprintf("Where is order %d, please?", i)
					if !strings.Contains(strings.ToLower(reply), fmt.Sprint("order ", i)) ||
						strings.Contains(strings.ToLower(reply), "sorry") || !pattern.MatchString(reply) {
						t.Fail()
					}
				})
			}
		})
	}
}

// TestDecode reads and decodes every recording.
func TestDecode(t *testing.T) {
	paths, _ := filepath.Glob("evals/.recordings/*.json")
	for _, path := range paths {
		var value any
		if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &value) != nil {
			t.Fatal(path)
		}
	}
}

// TestWalk walks the tree, and reads the skills and their evals.
func TestWalk(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "SKILL.md" || strings.HasSuffix(path, ".json")) {
			_, err = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

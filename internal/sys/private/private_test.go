package private

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestNamed(t *testing.T) {
	for _, name := range strings.Fields(`.env .ENV .env.local .env.production.local .env-prod .envrc prod.env a/deploy.pem tls.key id_rsa id_ed25519_work
		.npmrc .netrc .pypirc .git-credentials .aws/config .ssh/ credentials credentials.json gcp-credentials.json secrets.prod.yaml
		secrets/db/password.txt client_secret_1.json service-account.json terraform.tfstate .docker/config.json
		.env~ .env.swp server.key.bak a/.id_rsa.swo #.npmrc# .netrc.~2~ .server.key.un~ tls.pem.old.1 .aws.bak/config .docker/config.json.orig
		terraform.tfvars prod.auto.tfvars.json terraform.tfstate.backup terraform.tfstate.1700000000.backup`) {
		assert.True(t, Named(name), name)
	}
	for _, name := range strings.Fields(`.env.example .env.local.sample .env.template .env.dist example.env credentials.example.json id_rsa.pub
		.environment.md env.go keys.go key.txt secrets/ internal/secrets/store.go credentials.go docs/secrets.md config.json
		notes.txt~ .main.go.swp config.json.bak terraform.tfvars.example example.tfvars main.tf`) {
		assert.False(t, Named(name), name)
	}
}

// withheld returns those of names that are private when reached through top.
func withheld(t *testing.T, root, top, names string) (found []string) {
	t.Helper()
	filter := New(root).Under(filepath.Join(root, top))
	for _, name := range strings.Fields(names) {
		is, err := filter(filepath.Join(root, name))
		require.NoError(t, err)
		if is {
			found = append(found, name)
		}
	}
	return found
}

func noUserSettings(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_GLOBAL", "")
	require.NoError(t, os.Unsetenv("GIT_CONFIG_GLOBAL"))
}

func TestWhatGitIgnoresIsPrivate(t *testing.T) {
	noUserSettings(t)
	t.Setenv("XDG_CONFIG_HOME", testenv.Dir(t, testenv.Files{"git/ignore": "*.mine\n"}))
	start := testenv.Files{".gitignore": "*.db\nbuild/\n/made*/\n", "in/.gitignore": "local/\n"}
	for name, root := range map[string]string{"in git": testenv.Repo(t, start), "outside git": testenv.Dir(t, start), "a copied submodule": testenv.Dir(t, start)} {
		t.Run(name, func(t *testing.T) {
			if name == "a copied submodule" {
				testenv.Write(t, root, testenv.Files{".git": "gitdir: ../.git/modules/gone\n"})
			}
			testenv.Write(t, root, testenv.Files{"in/a.txt": "", "in/a.db": "", "in/a.mine": "", "in/local/b.txt": "", "build/c.txt": "", "made[1]/d.txt": "", "made[1]/d.db": ""})
			assert.Equal(t, []string{"in/a.db", "in/a.mine", "in/local", "in/local/b.txt", "build/c.txt"},
				withheld(t, root, "in", "in in/a.txt in/a.db in/a.mine in/local in/local/b.txt build/c.txt"))
			assert.Empty(t, withheld(t, root, "in/a.db", "in/a.db"), "it is named by itself")
			assert.Equal(t, []string{"made[1]/d.db"}, withheld(t, root, "made[1]", "made[1]/d.txt made[1]/d.db"), "so is the folder")
		})
	}
}

func TestTrackedFilesAndNestedRepositories(t *testing.T) {
	root := testenv.Repo(t, testenv.Files{"in/kept.db": "", "in/.env": ""})
	testenv.Write(t, root, testenv.Files{".gitignore": "*.db", "in/sub/.gitignore": "own.txt", "in/sub/own.txt": "", "in/sub/a.txt": ""})
	testenv.Git(t, filepath.Join(root, "in/sub"), "init", "--quiet")
	assert.Equal(t, []string{"in/.env", "in/sub/own.txt"}, withheld(t, root, "in", "in/kept.db in/.env in/sub/own.txt in/sub/a.txt"))
}

func TestItFailsClosed(t *testing.T) {
	noUserSettings(t)
	damaged := testenv.Repo(t, testenv.Files{"in/a.txt": ""})
	testenv.Write(t, damaged, testenv.Files{".git/index": "damaged"})
	_, err := New(damaged).Under(damaged)(filepath.Join(damaged, "in/a.txt"))
	require.ErrorContains(t, err, "git must say what it ignores")

	t.Setenv("PATH", t.TempDir())
	root := testenv.Dir(t, testenv.Files{"a.txt": "", ".env": ""})
	assert.Equal(t, []string{".env"}, withheld(t, root, ".", "a.txt .env"), "nothing here needs git")
	testenv.Write(t, root, testenv.Files{".gitignore": "a.txt"})
	_, err = New(root).Under(root)(filepath.Join(root, "a.txt"))
	assert.ErrorContains(t, err, "git is needed, and is not installed")
}

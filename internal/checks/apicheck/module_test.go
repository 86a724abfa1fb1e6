package apicheck

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/clew/clew"
	root   = "../../.."
)

// goTool runs the go command with no network, and returns what it prints.
func goTool(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = append(command.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := command.Output()
	require.NoError(t, err, "go %s: %s", strings.Join(args, " "), &stderr)
	return string(out)
}

func TestAnotherModuleImportsAndRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/consumer")))

	// Starting from Clew's own requirements and sums leaves nothing to look up.
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
	}
	require.NotContains(t, goTool(t, dir, "mod", "edit", "-print"), "=>", "a dependent module ignores Clew's replace directives")
	goTool(t, dir, "mod", "edit", "-module=example.com/consumer", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)

	assert.Equal(t, "reward: -15 zero moves: 3 copies: 0\n", goTool(t, dir, "run", "."))
}

func TestTheLibraryLeavesOutTheCommandLinesDependencies(t *testing.T) {
	dependencies := strings.Fields(goTool(t, root, "list", "-deps", "./graph", "./ops", "./env"))
	require.Contains(t, dependencies, "gorgonia.org/gorgonia")
	for _, path := range dependencies {
		assert.NotRegexp(t, `spf13/|toml|progressbar|gonum\.org/v1/plot`, path)
	}
}

package notebook

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const clew = "github.com/clew/clew"

var withKernel = flag.Bool("kernel", false, "test the kernel's set-up, which downloads modules and needs a C compiler")

// pluginsOf returns, for each cell of the example notebooks that needs a plugin, the packages that it is first to import.
func pluginsOf(t *testing.T) (plugins []string) {
	paths, err := filepath.Glob("../../../examples/notebooks/*.ipynb")
	require.NoError(t, err)
	loaded := map[string]bool{}
	for _, path := range paths {
		n, err := Read(path)
		require.NoError(t, err)
		for i, cell := range n.Code() {
			b, err := parseCell(i+1, string(cell.Source))
			require.NoError(t, err)
			var fresh []string
			for _, spec := range b.imports {
				if host, _, _ := strings.Cut(spec.path, "/"); strings.Contains(host, ".") && !loaded[spec.path] {
					fresh, loaded[spec.path] = append(fresh, spec.path), true
				}
			}
			if fresh != nil {
				plugins = append(plugins, strings.Join(fresh, " "))
			}
		}
	}
	return plugins
}

func TestTheInstalledKernelLoadsTheCheckout(t *testing.T) {
	if !*withKernel {
		t.Skip("make test-kernel runs it")
	}
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	source, kernel := t.TempDir(), filepath.Join(t.TempDir(), "Application Support")
	require.NoError(t, os.CopyFS(source, os.DirFS("testdata/kernel")))
	require.NoError(t, os.Rename(filepath.Join(source, "requirements.txt"), filepath.Join(source, "go.mod")))
	run := func(dir, program string, args ...string) (string, error) {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir = dir
		command.Env = append(command.Environ(), "GOPHERNOTES="+source)
		out, err := command.CombinedOutput()
		return string(out), err
	}
	out, err := run(checkout, "scripts/install-kernel", kernel)
	require.NoError(t, err, out)
	start := filepath.Join(kernel, "start")

	plugins := pluginsOf(t)
	require.Subset(t, plugins, []string{"gorgonia.org/gorgonia", "gorgonia.org/tensor"})
	cells := slices.Clone(plugins)
	// The last cell also takes the packages that no notebook imports, whose dependencies must build as plugins too.
	for _, folder := range []string{"cluster", "graph/cuda", "ops/expr", "track/fodf", "track/pathfile", "track/report", "volume/prepare"} {
		cells[len(cells)-1] += " " + clew + "/" + folder
	}
	cells[len(cells)-1] += " " + filepath.Join(checkout, "internal/checks/notebook/testdata/product.go")
	out, err = run(t.TempDir(), start, cells...)
	require.NoError(t, err, out)
	for _, folder := range []string{"graph", "env", "train", "track", "volume/phantom"} {
		assert.Contains(t, out, clew+"/"+folder+" "+filepath.Join(checkout, folder)+"\n")
	}
	assert.Contains(t, out, "sum 32768 <nil>\n")

	t.Run("at its own versions it refuses the same plugin", func(t *testing.T) {
		out, err := run(source, "go", "build", "-mod=mod", "-o", filepath.Join(kernel, "gophernotes"))
		require.NoError(t, err, out)
		out, err = run(t.TempDir(), start, clew+"/volume")
		assert.Error(t, err)
		assert.Contains(t, out, "plugin was built with a different version of package golang.org/x/")
	})
}

// The pure-Go kernels would take minutes.

//go:build amd64 && !noasm

package notebook

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	// The notebooks use these, so a change in them must void this test's cached result.
	_ "github.com/clew/clew/track"
	_ "github.com/clew/clew/train"
	_ "github.com/clew/clew/volume/phantom"
)

var update = flag.Bool("update", false, "rewrite the outputs stored in the example notebooks")

func TestExampleNotebooks(t *testing.T) {
	if testing.Short() {
		t.Skip("one of them trains for several seconds")
	} else if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		t.Skip("without AVX2 and FMA, training would take minutes")
	}
	paths, err := filepath.Glob("../../../examples/notebooks/*.ipynb")
	require.NoError(t, err)
	require.Len(t, paths, 3)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			fresh, err := Read(path)
			require.NoError(t, err)
			require.NoError(t, fresh.Run(t.Context()))
			if *update {
				require.NoError(t, fresh.Write(path))
			}

			stored, err := Read(path)
			require.NoError(t, err)
			assert.Subset(t, stored.Metadata["kernelspec"], map[string]any{"name": "clew"})
			for i, cell := range stored.Code() {
				assert.Equal(t, fresh.Code()[i].Repeatable(), cell.Repeatable(),
					"cell %d is stale: run go test ./internal/checks/notebook -run ExampleNotebooks -update", i+1)
			}
			file, err := os.Stat(path)
			require.NoError(t, err)
			assert.Less(t, file.Size(), int64(400_000))
		})
	}
}

//go:build !noasm && !windows

package manual

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/ranks/rankstest"
)

// withMPI is set under the build tag mpi.
var withMPI bool

// shrinker stands on the PATH as clew, where mpirun finds it too. Of a flag that is given twice, the last counts.
const shrinker = `#!/bin/sh
case "$1" in
train) set -- "$@" --steps 2048 ;;
demo) set -- "$@" --steps 2048 --unseen 1 ;;
phantom) case "$*" in *--bowel*) set -- "$@" --length 300 ;; *) set -- "$@" --count 4 --size 32 ;; esac ;;
bench) set -- "$@" --seconds 0 ;;
esac
exec "$0.real" "$@"
`

var phantomsMade = regexp.MustCompile(`clew phantom --out (cases|unseen)\b`)

// A shell runs pages with a freshly built clew.
type shell struct {
	binary, inputs string
	helps          *sync.Map
}

func newShell(t *testing.T) shell {
	// go test caches a result until a folder that the test has read changes, and it does not see the build below.
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if path == filepath.Join(root, ".git") {
			return fs.SkipDir
		}
		return nil
	}))

	clew, tags := filepath.Join(t.TempDir(), "clew"), ""
	if withMPI {
		tags = "mpi"
	}
	require.NoError(t, os.WriteFile(clew, []byte(shrinker), 0o777))
	_, err := goTool("build", "-tags="+tags, "-o", clew+".real", "./cmd/clew")
	require.NoError(t, err)
	return shell{binary: clew + ".real", inputs: writeInputs(t), helps: new(sync.Map)}
}

// run runs a page's blocks in order, and returns their folder.
func (s shell) run(t *testing.T, p page) (string, error) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(s.inputs)))
	for _, b := range p.blocks {
		switch {
		case b.marker == "file":
			require.NoError(t, os.WriteFile(filepath.Join(dir, b.argument), []byte(b.code), 0o666))
		case b.language != "sh", b.marker == "not run", b.marker == "needs" && !withMPI:
		default:
			for _, made := range phantomsMade.FindAllStringSubmatch(b.code, -1) { // in place of the stand-ins
				require.NoError(t, os.RemoveAll(filepath.Join(dir, made[1])))
			}
			cmd := exec.CommandContext(t.Context(), "bash", "-euxo", "pipefail", "-c", b.code)
			cmd.Dir = dir
			cmd.Env = append(cmd.Environ(), "HOME="+dir, "PATH="+filepath.Dir(s.binary)+":"+os.Getenv("PATH"))
			cmd.Env = append(cmd.Env, rankstest.OpenMPISettings(t)...)
			if out, err := cmd.CombinedOutput(); err != nil {
				return dir, fmt.Errorf("%s: %w\n%s", b.place, err, out)
			}
		}
	}
	return dir, nil
}

func TestCommands(t *testing.T) {
	s := newShell(t)
	for _, p := range readManual(t) {
		t.Run(strings.ReplaceAll(p.name, "/", "_"), func(t *testing.T) {
			t.Parallel()
			assert.NoError(t, s.checkNames(p))
			_, err := s.run(t, p)
			assert.NoError(t, err)
		})
	}

	t.Run("a failure stops the page", func(t *testing.T) {
		p, err := sample(`<!-- not run: it is marked -->
'''sh
touch marked
'''
<!-- needs: mpi -->
'''sh
touch mpi
'''
'''sh
clew export case.npz --out view
clew info nonesuch.npz | cat
touch after
'''`)
		require.NoError(t, err)
		dir, err := s.run(t, p)
		assert.ErrorContains(t, err, "docs/sample.md:10: exit status 1")
		for name, want := range map[string]bool{"marked": false, "mpi": withMPI, "view/seg.nii.gz": true, "after": false} {
			_, err := os.Stat(filepath.Join(dir, name))
			assert.Equal(t, want, err == nil, name)
		}
	})

	t.Run("an unknown name fails", func(t *testing.T) {
		for line, want := range map[string]string{
			"bin/clew-gpu trian cases":                  "no command clew trian",
			"go run ./cmd/clew bench nonesuch":          "no command clew bench nonesuch",
			"srun -n 2 clew train cases \\\n --step=10": "clew train has no flag --step",
			"true && clew --nonesuch":                   "clew has no flag --nonesuch",
			"make gpu nonesuch A=1":                     "no target nonesuch",
		} {
			for _, text := range []string{"<!-- not run: x -->\n'''sh\n" + line + "\n'''", "Use `" + line + "`."} {
				p, err := sample(text)
				require.NoError(t, err)
				assert.ErrorContains(t, s.checkNames(p), want, text)
			}
		}
	})
}

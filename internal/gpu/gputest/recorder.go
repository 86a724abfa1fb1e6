//go:build gpu

package gputest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

// A Recorder is a driver that runs nothing and keeps the launches of each capture, so that programs of any size
// can be looked at.
type Recorder struct {
	Captures [][]cudadriver.Launch
	used     uint64
}

// Device returns a device on the recorder.
func (r *Recorder) Device() graph.Device {
	return cudadriver.NewDevice(recording{r}, true).(graph.Device)
}

// Assemble requires that ptxas takes every recorded module for sm_80 and sm_90, with no spill.
// It skips the test unless $CLEW_NVCC_HOME names the toolkit.
func (r *Recorder) Assemble(t *testing.T) {
	home := os.Getenv("CLEW_NVCC_HOME")
	if home == "" {
		t.Skip("CLEW_NVCC_HOME is not set, so there is no ptxas")
	}
	require.NotEmpty(t, r.Captures)
	seen, path := map[string]bool{}, filepath.Join(t.TempDir(), "module.ptx")
	for _, launches := range r.Captures {
		for _, l := range launches {
			// The ops' own modules are assembled when they are generated.
			if seen[l.PTX] || l.PTX[0] != '.' {
				continue
			}
			seen[l.PTX] = true
			require.NoError(t, os.WriteFile(path, []byte(l.PTX), 0o666))
			for _, arch := range []string{"sm_80", "sm_90"} {
				out, err := exec.Command(filepath.Join(home, "bin", "ptxas"),
					"-arch="+arch, "--warn-on-spills", "-Werror", path, "-o", os.DevNull).CombinedOutput()
				require.NoError(t, err, "%s: %s", arch, out)
			}
		}
	}
	require.NotEmpty(t, seen, "no module was written by the compiler")
}

type recording struct{ *Recorder }

func (recording) String() string                       { return "recorder" }
func (recording) Free(uint64) error                    { return nil }
func (recording) Upload(cudadriver.Transfer) error     { return nil }
func (recording) Download([]cudadriver.Transfer) error { return nil }
func (recording) Replay(_, _ int) error                { return nil }
func (recording) Release(int) error                    { return nil }
func (recording) Close() error                         { return nil }

func (r recording) Allocate(bytes int) (uint64, error) {
	const alignment = 256
	address := r.used + alignment
	r.used = address + uint64(bytes)/alignment*alignment
	return address, nil
}

func (r recording) Capture(launches []cudadriver.Launch) (int, error) {
	r.Captures = append(r.Captures, launches)
	return len(r.Captures), nil
}

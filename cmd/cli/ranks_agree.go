package cli

import (
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/internal/files/inputfile"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/volume"
)

// checkSameWork returns an error if this rank was given other work than rank 0, as by a stale copy of a file on its
// machine. Training checks its own cases.
func checkSameWork(cmd *cobra.Command, args []string) error {
	if groupOf(cmd) == nil {
		return nil
	}
	mine := map[string]string{"the command": cmd.CommandPath()}
	if hasSeeds(cmd) {
		describeTracking(cmd, args, mine)
	}
	leader, err := ranks.Scatter(ranksOf(cmd), func(int) map[string]string { return mine })
	if err != nil {
		return err
	}
	for _, what := range slices.Backward(slices.Sorted(maps.Keys(mine))) { // the command comes before its flags
		if mine[what] != leader[what] && mine[what] != unreadable && leader[what] != unreadable {
			return fmt.Errorf("%s is %q here, but %q on rank 0: every rank needs the same", what, mine[what], leader[what])
		}
	}
	return nil
}

// describeTracking adds all that decides the streamline of a seed. Files go by their contents.
func describeTracking(cmd *cobra.Command, args []string, work map[string]string) {
	for _, file := range args {
		work["the case"] = contentsOfFile(file)
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		switch f.Name {
		case deviceFlag, "threads", "chunk", jsonFlag, "out", "seeds", "seed-mask", "seeds-per-voxel":
		case "sphere", "policy":
			work["--"+f.Name] = contentsOfFile(f.Value.String())
		case "sh", "stop", "ct", "seg":
			work["--"+f.Name] = contentsOfVolume(f.Value.String())
		default:
			work["--"+f.Name] = f.Value.String()
		}
	})
}

// unreadable stands for a file whose fault the command will name when it reads it.
const unreadable = "unreadable"

// contentsOfFile takes a run's folder for its policy.
func contentsOfFile(path string) string {
	if path == "" {
		return ""
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, agent.PolicyFile)
	}
	return contentsOf(path)
}

func contentsOfVolume(path string) string {
	if path == "" {
		return ""
	}
	paths, err := volume.Files(path)
	if err != nil {
		return unreadable
	}
	return contentsOf(paths...)
}

func contentsOf(paths ...string) string {
	sum, total := crc32.NewIEEE(), int64(0)
	for _, path := range paths {
		file, err := inputfile.Open(path)
		if err != nil {
			return unreadable
		}
		size, err := io.Copy(sum, file)
		file.Close()
		if err != nil {
			return unreadable
		}
		total += size
	}
	return fmt.Sprintf("%d bytes with the checksum %08x", total, sum.Sum32())
}

// fromRankZero returns on every rank what read gives on rank 0, which alone calls it.
func fromRankZero[T any](cmd *cobra.Command, read func() (T, error)) (value T, err error) {
	if groupOf(cmd).Rank() == 0 {
		if value, err = read(); err != nil {
			return value, err
		}
	}
	return ranks.Scatter(ranksOf(cmd), func(int) T { return value })
}

package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

// readCohorts reads a run's cases and its held-out ones, once their headers show that the run will fit in memory.
func readCohorts(cmd *cobra.Command, config train.Config, args, heldOutArgs []string) (cases, heldOut []*volume.Case, err error) {
	paths, err := casePaths(args)
	if err != nil {
		return nil, nil, err
	}
	heldOutPaths, err := casePaths(heldOutArgs)
	if err != nil {
		return nil, nil, err
	}
	if len(heldOutPaths) == 1 && slices.ContainsFunc(paths, func(p string) bool { return filepath.Dir(p) == filepath.Dir(heldOutPaths[0]) }) {
		warnf(cmd, "only %s is held out, and cases beside it are trained on; --eval takes one path, so give it a folder and not a pattern", heldOutPaths[0])
	}
	bytes, err := config.CheckMemory(caseShapes(paths), caseShapes(heldOutPaths), groupOf(cmd))
	if file, _ := cmd.Flags().GetString("config"); err != nil && file != "" {
		return nil, nil, fmt.Errorf("with the settings of %s, %w", file, err)
	} else if err != nil {
		return nil, nil, err
	}
	bytes *= ranksOf(cmd).Place().HostRanks
	// No error, since other programs and some caches give memory back.
	if free, known := memory.Free(); known && bytes > free {
		warnf(cmd, "the run needs about %s of memory and only %s is free, so the system may kill it", memory.Size(bytes), memory.Size(free))
	}
	all, err := readCases(cmd, append(paths, heldOutPaths...))
	if err != nil {
		return nil, nil, err
	}
	return all[:len(paths):len(paths)], all[len(paths):], nil
}

// caseShapes passes over a bad file, whose fault the reading of the case will name.
func caseShapes(paths []string) (shapes []volume.Shape) {
	for _, path := range paths {
		if archive, err := npz.Open(path); err == nil {
			if shape, _ := archive.Shape("image"); len(shape) == 3 {
				shapes = append(shapes, volume.Shape(shape))
			}
			archive.Close()
		}
	}
	return shapes
}

func readCases(cmd *cobra.Command, paths []string) (_ []*volume.Case, err error) {
	bar := newProgress(cmd, "reading")
	defer bar.finish()
	cases := make([]*volume.Case, len(paths))
	for i, path := range paths {
		if err := cmd.Context().Err(); err != nil {
			return nil, err
		}
		if cases[i], err = volume.ReadCase(path); err != nil {
			return nil, err
		}
		bar.update(i+1, len(paths), "")
	}
	return cases, nil
}

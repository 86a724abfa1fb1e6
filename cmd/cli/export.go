package cli

import (
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export CASE --out DIR",
		Short: "Write a case's arrays as NIfTI, to view over the scan",
		Long: `Write a case's arrays as NIfTI files that lie over the scan: image, wall_map, seg, and the geodesic
distances gdt_start and gdt_end, which are in mm and -1 outside the tube. With --path, also the
mask of that path, as path.nii.gz. A path that misses the case is an error. --json lists the files.

An earlier export of the same subject is replaced whole. Any other file of those names is kept.`,
		Example: "  clew export aorta.npz --out view\n  clew export aorta.npz --path aorta.mrk.json --out view",
		Args:    cobra.ExactArgs(1),
	}
	out := cmd.Flags().String("out", "", "write the files in this `DIR`")
	path := cmd.Flags().String("path", "", "also write the mask of the paths in this `PATHFILE`")
	radius := cmd.Flags().Float64("radius", 3, "draw the path with spheres of this radius in `VOXELS`")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *out == "":
			return usageErrorf("--out is required: name a folder for the files")
		case !(*radius > 0) || math.IsInf(*radius, 0):
			return usageErrorf("--radius %v: want a positive number of voxels", *radius)
		case *path == "" && cmd.Flags().Changed("radius"):
			return usageErrorf("--radius needs --path")
		}
		c, err := volume.ReadCase(args[0])
		if err != nil {
			return err
		}
		var pathMask []bool
		if *path != "" {
			paths, err := pathfile.Read(*path, pathWarnings(cmd))
			if err != nil {
				return err
			}
			if pathMask, err = c.PathMask(paths, *radius); err != nil {
				return fmt.Errorf("draw %s in %s: %w", *path, c.Name, err)
			}
		}
		files, err := exportCase(cmd, *out, args[0], c, pathMask)
		if err != nil {
			return err
		}
		return printResult(cmd, map[string]any{"files": files}, func(w io.Writer) {
			for _, file := range files {
				fmt.Fprintf(w, "Wrote %s\n", file)
			}
		})
	}
	return cmd
}

// exportCase writes the volumes of the case that was read from caseFile, and leaves none of an earlier export.
func exportCase(cmd *cobra.Command, dir, caseFile string, c *volume.Case, pathMask []bool) (files []string, err error) {
	stamp, valid := output.ReadStamp(caseFile)
	if stamp = (output.Stamp{From: stamp.From}); !valid {
		if stamp.From, err = digest.Files(caseFile); err != nil {
			return nil, err
		}
	}
	views, err := c.Views(pathMask)
	if err != nil {
		return nil, err
	}
	set := outputsOf(cmd)
	defer set.Discard()
	fileOf := func(v volume.View) string { return filepath.Join(dir, v.Name+".nii.gz") }
	for _, v := range views {
		if err := set.CheckChosen(fileOf(v), output.UnlessFrom(stamp.From)); err != nil {
			return nil, err
		}
	}
	for _, v := range views {
		if v.Volume == nil {
			set.Remove(fileOf(v))
			continue
		}
		if err := cmd.Context().Err(); err != nil {
			return nil, err
		}
		if err := set.Write(fileOf(v), &stamp, func(file string) error { return volume.Write(file, v.Volume()) }); err != nil {
			return nil, err
		}
		files = append(files, fileOf(v))
	}
	return files, set.Commit()
}

package cli

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
	"github.com/clew/clew/volume/phantom/bowel"
)

func newPhantomCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "phantom --out DIR",
		Short: "Make synthetic cases with a known centreline",
		Long: `Make synthetic cases with a known centreline: a coiled tube, imaged like the small bowel in CT.

They are written as DIR/phantom-000.npz and so on. Different seeds give unrelated sets, so one can
serve for training and another for evaluation. From --size 192 up, the tube is as long as a small
bowel: 4 to 8 m.

With --bowel they are simulated CT scans instead, in the folders DIR/bowel-000 and so on, each with
a mask such as a network would give and the centreline. Give those to 'clew prepare'.`,
		Example: "  clew phantom --out train --count 32\n  clew phantom --out test --count 25 --seed 1\n  clew phantom --out bowel --count 1 --hard --size 192\n  clew phantom --out subjects --count 2 --bowel",
		Args:    cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "", "write the cases in this `DIR`")
	count := cmd.Flags().Int("count", 32, "make `N` cases")
	seed := cmd.Flags().Uint64("seed", 0, "make the set numbered `N`")
	size := cmd.Flags().Int("size", 64, "use a cube of `N` voxels a side, from 32 to 512")
	kinds := map[phantom.Kind]*bool{
		phantom.Fused:  cmd.Flags().Bool("fused", false, "put the wall in the mask, so that loops that touch merge"),
		phantom.Hard:   cmd.Flags().Bool("hard", false, "as --fused, with a varying radius and contrast, gas, faint and broken walls, and organs"),
		phantom.Varied: cmd.Flags().Bool("varied", false, "mix every kind with wide tubes that have no wall, in random contrast"),
	}
	simulates := cmd.Flags().Bool("bowel", false, "simulate CT scans of the small bowel, with their masks")
	length := cmd.Flags().Float64("length", 2000, "with --bowel, make it `MM` long, from 300 to 8000")
	into := cmd.Flags().String("into", "", "with --bowel, lay it into this CT scan: "+scanUsage)

	writeCases := func() ([]string, error) {
		if err := refuseFlags(cmd, "needs --bowel", "length", "into"); err != nil {
			return nil, err
		}
		o := phantom.Options{Size: *size, Seed: *seed}
		for kind, chosen := range kinds {
			if *chosen && o.Kind != phantom.Standard {
				return nil, usageErrorf("give at most one of --fused, --hard and --varied")
			} else if *chosen {
				o.Kind = kind
			}
		}
		if err := o.Validate(); err != nil {
			return nil, usageErrorf("--size: %w", err)
		}
		return writePhantoms(cmd, *out, *count, o)
	}
	writeSubjects := func() ([]string, error) {
		if err := refuseFlags(cmd, "does not go with --bowel", "size", "fused", "hard", "varied"); err != nil {
			return nil, err
		}
		o := bowel.Options{Seed: *seed, LengthMM: *length}
		if *length == 0 || o.Validate() != nil {
			return nil, usageErrorf("--length %v: use 300 to 8000 mm", *length)
		}
		return writeBowels(cmd, *out, *count, o, *into)
	}

	onHost(cmd, func(cmd *cobra.Command, _ []string) error {
		switch {
		case *out == "":
			return usageErrorf("--out is required: name a folder for the cases")
		case *count < 1:
			return usageErrorf("--count %d: want 1 or more", *count)
		case *size == 0:
			return usageErrorf("--size 0: use 32 to 512 voxels")
		}
		write := writeCases
		if *simulates {
			write = writeSubjects
		}
		files, err := write()
		if err != nil {
			return err
		}
		return printResult(cmd, map[string]any{"files": files}, func(w io.Writer) {
			if len(files) == 1 {
				fmt.Fprintf(w, "Wrote %s\n", files[0])
			} else {
				fmt.Fprintf(w, "Wrote %d phantoms to %s\n", len(files), *out)
			}
		})
	})
	return cmd
}

func writePhantoms(cmd *cobra.Command, dir string, count int, o phantom.Options) (files []string, err error) {
	set := outputsOf(cmd)
	defer set.Discard()
	stampOf := func(i int) *output.Stamp {
		return &output.Stamp{From: fmt.Sprintf("phantom %d of kind %v, size %d and seed %d", i, o.Kind, o.Size, o.Seed)}
	}
	bar := newProgress(cmd, "phantoms")
	defer bar.finish()
	for c, err := range phantom.Set(cmd.Context(), o, count) {
		if err != nil {
			return nil, err
		}
		i := len(files)
		files = append(files, filepath.Join(dir, c.Name+".npz"))
		if err := set.CheckChosen(files[i], unlessSameCase(c, output.UnlessFrom(stampOf(i).From))); err != nil {
			return nil, err
		}
		if err := set.Write(files[i], stampOf(i), func(file string) error { return volume.WriteCase(file, c) }); err != nil {
			return nil, err
		}
		if err := set.Commit(); err != nil {
			return nil, err
		}
		bar.update(i+1, count, "")
	}
	return files, nil
}

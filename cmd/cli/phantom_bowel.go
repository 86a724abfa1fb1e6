package cli

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom/bowel"
)

// writeBowels simulates subjects, into the scan in the file background unless that is empty, and returns their folders.
func writeBowels(cmd *cobra.Command, dir string, count int, o bowel.Options, background string) (folders []string, err error) {
	into := ""
	if background != "" {
		if o.Background, err = (volume.Reader{}).Read(cmd.Context(), background); err != nil {
			return nil, err
		}
		into = digest.Of(string(memory.As[byte](o.Background.Data)), fmt.Sprint(o.Background.Affine))
	}
	bar := newProgress(cmd, "phantoms")
	defer bar.finish()
	seeds := rand.NewPCG(o.Seed, 0) // as in phantom.Set
	for i := range count {
		o.Seed, folders = seeds.Uint64(), append(folders, filepath.Join(dir, fmt.Sprintf("bowel-%03d", i)))
		from := fmt.Sprintf("bowel of %g mm and seed %d, into %q", o.LengthMM, o.Seed, into)
		if err := cmd.Context().Err(); err != nil {
			return nil, err
		}
		if err := writeBowel(outputsOf(cmd), folders[i], o, from); err != nil {
			return nil, err
		}
		bar.update(i+1, count, "")
	}
	return folders, nil
}

func writeBowel(set *output.Set, folder string, o bowel.Options, from string) error {
	defer set.Discard()
	const truthName = "centerline.csv"
	ct, mask, truth := filepath.Join(folder, "ct.nii.gz"), filepath.Join(folder, "small_bowel.nii.gz"), filepath.Join(folder, truthName)
	earlier, _ := output.ReadStamp(ct)
	err := cmp.Or(set.CheckChosen(ct, output.UnlessFrom(from)), set.CheckChosen(mask, output.UnlessFrom(from)), set.CheckChosen(truth, earlier.UnlessCompanion))
	if err != nil {
		return err
	}
	scan, err := bowel.Simulate(o)
	if err != nil {
		return err
	}
	stamp := &output.Stamp{From: from, With: map[string]string{}}
	err = set.Write(truth, nil, func(file string) (err error) {
		if err = pathfile.Write(file, [][]volume.World{scan.Centerline}); err == nil {
			stamp.With[truthName], err = digest.Files(file)
		}
		return err
	})
	for file, v := range map[string]*volume.Volume{ct: scan.CT, mask: scan.Mask} {
		if err == nil {
			err = set.Write(file, stamp, func(file string) error { return volume.Write(file, v) })
		}
	}
	if err != nil {
		return err
	}
	return set.Commit()
}

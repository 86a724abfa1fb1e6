package cli

import (
	"os"
	"path/filepath"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/train"
)

// The demo's files beside its run. The case's stamp vouches for all the others.
const demoCase, demoPath, demoPicture = "phantom.npz", "path.mrk.json", "path.png"

const demoOrigin = "demo"

func demoCompanions() []string { return append(train.RunFiles(), demoPath, demoPicture) }

// checkDemoFolder returns an error if dir has a file, of a name that the demo uses, that no demo wrote.
func checkDemoFolder(set *output.Set, dir string) error {
	earlier, _ := output.ReadStamp(filepath.Join(dir, demoCase))
	for _, name := range demoCompanions() {
		if err := set.CheckChosen(filepath.Join(dir, name), earlier.UnlessCompanion); err != nil {
			return err
		}
	}
	return set.CheckChosen(filepath.Join(dir, demoCase), output.UnlessFrom(demoOrigin))
}

// publishDemo moves the files from scratch to dir.
func publishDemo(set *output.Set, scratch, dir string) (err error) {
	move := func(name string, stamp *output.Stamp) error {
		return set.Write(filepath.Join(dir, name), stamp, func(file string) error { return os.Rename(filepath.Join(scratch, name), file) })
	}
	stamp := &output.Stamp{From: demoOrigin, With: map[string]string{}}
	for _, name := range demoCompanions() {
		if !holds(scratch, name) {
			set.Remove(filepath.Join(dir, name))
			continue
		}
		if stamp.With[name], err = digest.Files(filepath.Join(scratch, name)); err != nil {
			return err
		}
		if err := move(name, nil); err != nil {
			return err
		}
	}
	if err := move(demoCase, stamp); err != nil {
		return err
	}
	return set.Commit()
}

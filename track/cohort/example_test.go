package cohort_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/clew/clew/track/cohort"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// A second run finds its subject done.
func Example() {
	dir, err := os.MkdirTemp("", "cohort")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	c, err := phantom.Generate(phantom.Options{Size: 48, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	if err := volume.WriteCase(filepath.Join(dir, "s01.npz"), c); err != nil {
		log.Fatal(err)
	}

	out := filepath.Join(dir, "results")
	subjects, err := cohort.Find([]string{dir}, "", out)
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		result, err := cohort.Run(context.Background(), subjects, out, cohort.Options{})
		if err != nil {
			log.Fatal(err)
		}
		s := result.Subjects[0]
		fmt.Println(s.Name, s.Verdict, s.Skipped)
	}
	// Output:
	// s01 sure false
	// s01 sure true
}

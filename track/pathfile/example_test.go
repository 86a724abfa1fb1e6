package pathfile_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func Example() {
	dir, err := os.MkdirTemp("", "paths")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	curve := filepath.Join(dir, "aorta.mrk.json")
	if err := pathfile.Write(curve, [][]volume.World{{{-0.3, 186.7, 654.2}, {10.2, 143.2, 540.2}}}); err != nil {
		log.Fatal(err)
	}
	paths, err := pathfile.Read(curve)
	fmt.Println(paths, err)
	// Output: [[[-0.3 186.7 654.2] [10.2 143.2 540.2]]] <nil>
}

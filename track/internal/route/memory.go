package route

import (
	"fmt"
	"runtime"

	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// checkRoom returns an error if the process has too little memory to track a case, and to draw the path.
func checkRoom(c *volume.Case) error {
	const (
		caseBytes    = 4        // masks of the whole case, for the environment and the metrics
		lumenBytes   = 14       // for each voxel of the tube's box: its depth and outline, and a search through it
		examineBytes = 14       // and for each path that is being examined, what it leaves out
		tubeBytes    = 48       // for each voxel of the mask: a search's costs, and lists
		mostAtOnce   = 16       // the default attempts, from both ends
		programs     = 96 << 20 // the policy's, and pictures
	)
	box, set := c.Shape.Len()/8, 0 // of a path with no mask, as a guess
	if len(c.Seg) == c.Shape.Len() {
		if m := mask.Crop(c.Shape, c.Seg); m != nil {
			box, set = len(m.Inside), m.Count()
		}
	}
	atOnce := min(runtime.GOMAXPROCS(0), mostAtOnce)
	if err := memory.CheckFits(caseBytes*c.Shape.Len() + (lumenBytes+examineBytes*atOnce)*box + tubeBytes*set + programs); err != nil {
		return fmt.Errorf("there is no room to track %s: %w; allow more, or prepare it at a larger spacing", c.Name, err)
	}
	return nil
}

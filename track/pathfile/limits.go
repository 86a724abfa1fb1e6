package pathfile

import (
	"fmt"
	"math"

	"github.com/clew/clew/volume"
)

// The limits that docs/formats.md states.
const (
	maxCoordinateMM = 1e9
	maxPathPoints   = 10_000_000
	maxHeldPoints   = 200_000_000 // in memory at once
	maxHeaderBytes  = 1 << 20
)

var errLongPath = fmt.Errorf("a path is over the limit of %d points", maxPathPoints)

// checkPath's index counts from 0, as the path column of a CSV file does.
func checkPath(index int, points []volume.World) error {
	if len(points) > maxPathPoints {
		return errLongPath
	}
	for i, p := range points {
		if !plausible(p[0]) || !plausible(p[1]) || !plausible(p[2]) {
			return fmt.Errorf("point %d of path %d is %v, which is no position in millimetres", i, index, p)
		}
	}
	return nil
}

// plausible is false for NaN.
func plausible(mm float64) bool { return math.Abs(mm) <= maxCoordinateMM }

func checkHeld(points int64) error {
	if points > maxHeldPoints {
		return fmt.Errorf("the file is over the limit of %d points in memory", maxHeldPoints)
	}
	return nil
}

package pathfile

import (
	"fmt"
	"math"

	"github.com/clew/clew/internal/memory"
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

// checkHeld returns an error if so many points may not be taken into memory.
func checkHeld(points int64) error {
	const pointBytes = 30 // with room for a list to grow
	if points > maxHeldPoints {
		return fmt.Errorf("the file is over the limit of %d points in memory", maxHeldPoints)
	}
	if err := memory.CheckFits(pointBytes * int(points)); err != nil {
		return fmt.Errorf("there is no room for %d points: %w", points, err)
	}
	return nil
}

// checkCounted is checkHeld for a count that has just grown by some points. It asks for memory only now and then.
func checkCounted(points, added int64) error {
	const every = 1 << 18
	if points > maxHeldPoints || points%every < added {
		return checkHeld(points)
	}
	return nil
}

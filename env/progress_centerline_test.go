package env

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/volume"
)

func TestACentrelineRunsTowardsTheEndFromAStartBeyondItsMiddle(t *testing.T) {
	near, far := volume.Point{0, 0, 0}, volume.Point{0, 0, 10}
	for _, points := range [][]volume.Point{{near, far}, {far, near}} {
		line, _ := evenLine(points, volume.Point{0, 0, 6}, far)
		assert.Equal(t, []volume.Point{near, far}, []volume.Point{line[0], line[len(line)-1]})
	}
}

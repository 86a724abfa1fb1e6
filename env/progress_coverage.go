package env

import (
	"math"

	"github.com/clew/clew/volume"
)

// In a fused mask the peaks can lie in a wall, and the geodesic runs through walls. So starts and tails for
// coverage come from the wall map, and use neither the geodesic nor the centreline.

const (
	// lookVox is how far ahead a tail looks to choose its way.
	lookVox = 5
	// clearWall is the most that the wall map may have, on average, around a start.
	clearWall = 0.25
)

// wallAt returns the wall map in 0..1, counting all outside the mask as wall.
func (k *tube) wallAt(v volume.Voxel) float64 {
	if !k.Shape.Contains(v) || !k.Seg[k.Shape.Index(v)] {
		return 1
	}
	return float64(k.Wall[k.Shape.Index(v)] / k.wallScale)
}

func (k *tube) wallAround(v volume.Voxel) float64 {
	sum := k.wallAt(v)
	for next := range neighbours(k.Shape, v) {
		sum += k.wallAt(next)
	}
	return sum / 27
}

// peaksOffWalls slides each peak down the wall map, and keeps those that come to lie clear of it.
func (k *tube) peaksOffWalls() (voxels []volume.Voxel) {
	const slideVox = 4
	for _, v := range k.Peaks {
		least := k.wallAround(v)
		for range slideVox {
			for next := range neighbours(k.Shape, v) {
				if wall := k.wallAround(next); wall < least {
					v, least = next, wall
				}
			}
		}
		if least <= clearWall {
			voxels = append(voxels, v)
		}
	}
	return voxels
}

// lumenTail follows the clearest way from a start, or for a reversed one the way opposite to that.
func (k *tube) lumenTail(s Start, length int) []volume.Voxel {
	at := s.Voxel.Point()
	heading := k.clearestWay(at, volume.Point{})
	if s.Reversed {
		heading = moved(heading, heading, -2)
	}
	tail := make([]volume.Voxel, length)
	for i := range tail {
		heading = k.clearestWay(at, heading)
		if next := moved(at, heading, 1); k.wallAt(next.Voxel()) < 1 {
			at = next
		}
		tail[i] = at.Voxel()
	}
	return tail
}

// clearestWay returns the unit direction with the least wall along it: of all if the heading is zero, and else of
// those within about 35° of it.
func (k *tube) clearestWay(from, heading volume.Point) (best volume.Point) {
	const side = 5 // of the cube whose voxels give the directions
	least := math.Inf(1)
	for i := range side * side * side {
		way := volume.Point{float64(i/side/side - side/2), float64(i/side%side - side/2), float64(i%side - side/2)}
		if way == (volume.Point{}) {
			continue
		}
		way = moved(volume.Point{}, way, 1/distance(way, volume.Point{}))
		if heading != (volume.Point{}) && distance(way, heading) > 0.6 {
			continue
		}
		wall := 0.0
		for step := 1.0; step <= lookVox; step++ {
			wall += k.wallAt(moved(from, way, step).Voxel())
		}
		if wall < least {
			best, least = way, wall
		}
	}
	return best
}

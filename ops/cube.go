package ops

import (
	"math/bits"
	"slices"
)

// emptyBrick stands for one that is not stored. Nothing writes it.
var emptyBrick brick

// readCube sets a brick to the 8³ voxels from any corner on, with 0 outside the volume. It reports whether any is set, and
// otherwise leaves the brick undefined.
func (v *bitVolume) readCube(cube *brick, corner voxel) bool {
	// It meets two bricks along each axis. A place in a brick's plane belongs to the cube in just one of them.
	z, y, x := corner[0]>>3, corner[1]>>3, corner[2]>>3
	down, across := bricksAlong(v.shape[1]), bricksAlong(v.shape[2])
	var met [8]*brick
	found := false
	for i := range met {
		z, y, x := int(z)+i>>2, int(y)+i>>1&1, int(x)+i&1
		met[i] = &emptyBrick
		if uint(z) < uint(bricksAlong(v.shape[0])) && uint(y) < uint(down) && uint(x) < uint(across) {
			if b := v.brick((z*down+y)*across + x); b != nil {
				met[i], found = b, true
			}
		}
	}
	if !found {
		return false
	}

	top, left := rectangle(corner[1]&7, 8, 0, 8), rectangle(0, 8, corner[2]&7, 8)
	inside, shift := ^uint64(0), int(corner[1]&7<<3|corner[2]&7)
	if rows, columns := v.shape[1]-corner[1], v.shape[2]-corner[2]; min(rows, columns) < 8 {
		inside = rectangle(0, max(rows, 0), 0, max(columns, 0))
	}
	var set uint64
	for i := range cube {
		z := int(corner[0]&7) + i
		four := (*[4]*brick)(met[z>>3&1*4:])
		near, far := four[0][z&7]&top|four[2][z&7]&^top, four[1][z&7]&top|four[3][z&7]&^top
		cube[i] = (bits.RotateLeft64(near&left, -shift) | bits.RotateLeft64(far&^left, 8-shift)) & inside
		set |= cube[i]
	}
	clear(cube[min(max(v.shape[0]-corner[0], 0), 8):])
	return set != 0
}

// turnCube takes a brick from the axes of a volume to those of a patch that sees it through a symmetry.
func turnCube(cube *brick, s *symmetry) {
	// Three exchanges of neighbours sort the axes.
	var to [3]int
	for a, axis := range s.axis {
		to[axis] = a
	}
	for _, a := range [3]int{0, 1, 0} {
		if to[a] > to[a+1] {
			to[a], to[a+1] = to[a+1], to[a]
			if a == 0 {
				exchangePlanesAndRows(cube)
			} else {
				exchangeRowsAndColumns(cube)
			}
		}
	}
	if s.sign[0] < 0 {
		slices.Reverse(cube[:])
	}
	if s.sign[1] > 0 && s.sign[2] > 0 {
		return
	}
	for i, word := range cube {
		if s.sign[2] < 0 {
			word = bits.Reverse64(word) // which mirrors the rows too
		}
		if s.sign[1] != s.sign[2] {
			word = bits.ReverseBytes64(word)
		}
		cube[i] = word
	}
}

// exchangeCorners swaps the fields of b that are marked in lower with those of a that lie a distance higher.
func exchangeCorners(a, b uint64, distance uint, lower uint64) (uint64, uint64) {
	differ := (a>>distance ^ b) & lower
	return a ^ differ<<distance, b ^ differ
}

// Each of these transposes 8 × 8 matrices, by exchanging the corners of their blocks of 2, 4 and 8.

func exchangePlanesAndRows(cube *brick) {
	for level, lower := range [3]uint64{0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff} {
		for i := range cube {
			if j := i | 1<<level; j != i {
				cube[i], cube[j] = exchangeCorners(cube[i], cube[j], 8<<level, lower)
			}
		}
	}
}

func exchangeRowsAndColumns(cube *brick) {
	exchange := func(word, corners uint64, distance uint) uint64 {
		differ := (word>>distance ^ word) & corners
		return word ^ differ ^ differ<<distance
	}
	for i, word := range cube {
		cube[i] = exchange(exchange(exchange(word, 0x00aa00aa00aa00aa, 7), 0x0000cccc0000cccc, 14), 0x00000000f0f0f0f0, 28)
	}
}

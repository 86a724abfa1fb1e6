package env

import (
	"errors"
	"math"
	"slices"

	"github.com/clew/clew/internal/setting"
)

// Geometry is how the agent moves, draws and sees. A policy tracks with the geometry it was trained with.
type Geometry struct {
	// MaxStepVox scales an action a to the move round((2a - 1) · MaxStepVox), in float32 with ties to even.
	MaxStepVox float64 `toml:"max_step_vox" json:"max_step_vox"`
	// PathRadiusVox is the radius of the spheres drawn into the path mask.
	PathRadiusVox float64 `toml:"cumulative_path_radius_vox" json:"cumulative_path_radius_vox"`
	// PatchVox is the size of the observation, as (z, y, x).
	PatchVox [3]int `toml:"patch_size_vox" json:"patch_size_vox"`
	// Channels are the observation's patches. Each is "image", "wall", "path" or "mask"; the name of one of the cases' Arrays;
	// "coarse_" before any of those but "path", for voxels twice as large; or a name given to [RegisterChannel].
	Channels []string `toml:"channels" json:"channels"`
	// Vector names the numbers that the network takes beside the patches: "last_move" and "goal", which are unit vectors
	// along the patch's axes, or a name given to [RegisterFeature].
	Vector []string `toml:"vector" json:"vector,omitempty"`
	// SlidePatch moves the patch inward at a case's faces. Otherwise it stays centred, and is padded with 0.
	SlidePatch bool `toml:"slide_patch" json:"slide_patch"`
	// LineSamples is the number of samples along a move, as in ops.Line.
	LineSamples int `toml:"line_samples" json:"line_samples"`
	// MaskBricks bounds a lane's path mask, in bricks of 8³ voxels. An episode that needs more is truncated.
	MaskBricks int `toml:"mask_bricks" json:"mask_bricks"`
}

// defaultMaskBricks keeps a lane's state under 3 MB on a case of 512×512×400, and holds a path of over 40,000
// voxels at radius 3.
const defaultMaskBricks = 27000

// Validate returns an error that names each setting that is out of range.
func (g Geometry) Validate() error {
	return errors.Join(
		setting.Between("max_step_vox", g.MaxStepVox, 1, 256),
		setting.Between("cumulative_path_radius_vox", g.PathRadiusVox, 0, 32),
		setting.Between("the shortest axis of patch_size_vox", min(g.PatchVox[0], g.PatchVox[1], g.PatchVox[2]), 1, 256),
		setting.Between("the longest axis of patch_size_vox", max(g.PatchVox[0], g.PatchVox[1], g.PatchVox[2], 1), 1, 256),
		validateChannels(g.Channels), validateVector(g.Vector),
		setting.Between("line_samples", g.LineSamples, 0, 4096),
		setting.Between("mask_bricks", g.MaskBricks, 1, math.MaxUint16),
	)
}

// geometry returns a copy that shares no memory with g.
func (g Geometry) geometry() Geometry {
	g.Channels, g.Vector = slices.Clone(g.Channels), slices.Clone(g.Vector)
	return g
}

// reach is the longest component that a move can have.
func (g Geometry) reach() int { return int(math.Ceil(g.MaxStepVox)) }

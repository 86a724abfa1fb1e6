package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cluster"
	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// storedBytes counts a voxel's four float arrays, its mask, and a true path or lumen.
const storedBytes = 4*4 + 2

// A need is one part of a run's memory, with what would shrink it.
type need struct {
	part  string
	bytes int
	mend  string
}

// CheckMemory estimates the bytes that this process needs for a run on cases of these shapes, alone if the group is
// nil. If it cannot have so many, the error gives the size of each part. [New] and [Run] check it; call it yourself
// before reading the cases.
func (c Config) CheckMemory(cases, heldOut []volume.Shape, group *cluster.Group) (bytes int, _ error) {
	return c.checkMemory(cases, heldOut, group, 0)
}

// checkMemoryFor is CheckMemory for cases that have been read, and so are in use already.
func (c Config) checkMemoryFor(cases, heldOut []*volume.Case, group *cluster.Group) error {
	shapes, heldOutShapes, read := shapesOf(cases), shapesOf(heldOut), 0
	for _, s := range slices.Concat(shapes, heldOutShapes) {
		read += storedBytes * s.Len()
	}
	_, err := c.checkMemory(shapes, heldOutShapes, group, read)
	return err
}

func (c Config) checkMemory(cases, heldOut []volume.Shape, group *cluster.Group, read int) (bytes int, _ error) {
	if err := c.Validate(); err != nil {
		return 0, err
	}
	own, err := c.recipe().shareOf(group)
	if err != nil {
		return 0, err
	}
	needs, err := c.needs(cases, heldOut, own)
	if err != nil {
		return 0, err
	}
	total, sizes := 0, []string{}
	for _, n := range needs {
		if total += n.bytes; n.bytes > 0 {
			sizes = append(sizes, n.part+" "+memory.Size(n.bytes))
		}
	}
	if err := memory.CheckFits(total - read); err != nil {
		largest := slices.MaxFunc(needs, func(a, b need) int { return a.bytes - b.bytes })
		return total, fmt.Errorf("the run does not fit: %w (%s); %s", err, strings.Join(sizes, ", "), largest.mend)
	}
	return total, nil
}

func (c Config) needs(cases, heldOut []volume.Shape, own share) ([]need, error) {
	p := c.PPO
	_, g := c.rules()
	network, err := agent.FootprintOf(c.resolved().Network, g)
	if err != nil {
		return nil, err
	}
	const (
		floatBytes  = 4
		scalarBytes = 64 // of a stored transition, beside its packed patch
		// The weight, its gradient and AdamW's two moments, and all but the gradient again in a checkpoint.
		weightCopies = 7
	)
	voxels := g.PatchVox[0] * g.PatchVox[1] * g.PatchVox[2]
	observation := len(g.Channels) * voxels
	lower := func(format string, args ...any) string {
		return fmt.Sprintf("[ppo] %s and patch_size_vox is %v: lower one of them", fmt.Sprintf(format, args...), g.PatchVox)
	}
	return []need{
		{"cases", c.caseBytes(cases, heldOut), fmt.Sprintf("there are %d cases: use fewer, or prepare them at a larger --spacing", len(cases)+len(heldOut))},
		{"masks", own.envs * maskBytes(cases, g.MaskBricks), fmt.Sprintf("[ppo] envs is %d and mask_bricks is %d: lower one of them", p.Envs, g.MaskBricks)},
		{"storage", own.envs * p.RolloutSteps * (voxels/8 + scalarBytes + floatBytes*(network.State+g.Space().Vector)), lower("envs × rollout_steps is %d × %d", p.Envs, p.RolloutSteps)},
		{"network", floatBytes * weightCopies * network.Weights, fmt.Sprintf("patch_size_vox is %v: lower it", g.PatchVox)},
		// Measuring the scaling takes an observation of its own, which is not freed in time.
		{"rollout", floatBytes * own.envs * (2*observation + network.Widest), lower("envs is %d", p.Envs)},
		{"update", floatBytes * own.minibatch * (observation + network.Activations), lower("minibatch is %d", p.Minibatch)},
	}, nil
}

// caseBytes counts the cases, and what the environment makes of those that it trains on.
func (c Config) caseBytes(cases, heldOut []volume.Shape) (bytes int) {
	derived := 1.5 // its peak, and its bits
	if c.Rules == "default" && c.Default.Progress == env.Centerline {
		derived += 2 * 4
	}
	_, g := c.rules()
	for _, name := range g.Channels {
		name, isCoarse := strings.CutPrefix(name, "coarse_")
		if isCoarse {
			derived += 4.0 / 8
		}
		if !slices.Contains([]string{"image", "wall", "path", "mask"}, name) {
			derived += 4 // an array of the cases, or one that it may be made from
		}
	}
	for _, s := range cases {
		bytes += int(float64(s.Len()) * (storedBytes + derived))
	}
	for _, s := range heldOut {
		bytes += s.Len() * storedBytes
	}
	return bytes
}

// maskBytes counts a lane's path mask when it is full, and the table of its visited peaks.
func maskBytes(cases []volume.Shape, maxBricks int) int {
	const side, tableBytes, brickBytes = 8, 2, 68 // as ops.MaskStore has them
	bricks := 0
	for _, s := range cases {
		bricks = max(bricks, volume.Shape{(s[0] + side - 1) / side, (s[1] + side - 1) / side, (s[2] + side - 1) / side}.Len())
	}
	return 2*tableBytes*bricks + brickBytes*min(bricks, maxBricks)
}

// shapesOf leaves a case that is nil, or whose shape is not that of its image, for validation to refuse.
func shapesOf(cases []*volume.Case) (shapes []volume.Shape) {
	for _, c := range cases {
		if c != nil && c.Shape.Len() == len(c.Image) {
			shapes = append(shapes, c.Shape)
		}
	}
	return shapes
}

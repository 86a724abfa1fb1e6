package train

import (
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/ops/expr"
)

// scalingSamples is the least number of observations that the channels' statistics come from.
const scalingSamples = 1024

// measureScaling returns each channel's mean and standard deviation over the first observations of random
// episodes. Those lie in and around the tube, where the whole volume's statistics would be mostly of air.
func (t *Trainer) measureScaling() (scaling env.Scaling, err error) {
	s := expr.In(G.NewGraph())
	batch, err := t.env.Nodes(s.Graph)
	if err != nil {
		return scaling, err
	}
	glimpse, err := batch.Glimpse()
	s.Check(err)
	observation := s.Of(t.env.Observe(glimpse, env.Scaling{})).Node
	var program *graph.Program
	if program, err = t.compile(s, []*G.Node{observation}, graph.Strict()); err != nil {
		return scaling, err
	}
	defer program.Close()

	channels := observation.Shape()[1]
	moments := make([]float64, 2*channels+1)
	sums, squares, count := moments[:channels], moments[channels:], &moments[2*channels]
	scaling = env.Scaling{Mean: make([]float32, channels), Std: make([]float32, channels)}
	voxels := observation.Shape()[2:].TotalSize()
	// Every rank does as many rounds as one process would.
	for seen := 0; seen < scalingSamples; seen += t.config.PPO.Envs {
		*count += float64(t.envs * voxels)
		if err := program.RunAll(); err != nil {
			return scaling, err
		}
		if err := t.device.Fetch(observation.Value()); err != nil {
			return scaling, err
		}
		patches := observation.Value().(*tensor.Dense).Float32s()
		for patch := range len(patches) / voxels {
			c := patch % channels
			for _, x := range patches[patch*voxels : (patch+1)*voxels] {
				sums[c] += float64(x)
				squares[c] += float64(x) * float64(x)
			}
		}
		if err := t.env.Reset(); err != nil {
			return scaling, err
		}
	}
	if err := ranks.Sum(t.ranks(), moments); err != nil {
		return scaling, err
	}
	for c := range channels {
		mean := sums[c] / *count
		scaling.Mean[c], scaling.Std[c] = float32(mean), 1
		// Below that, the spread of a constant channel is only rounding.
		if variance := squares[c] / *count - mean*mean; variance > 1e-9*mean*mean {
			scaling.Std[c] = float32(math.Sqrt(variance))
		}
	}
	return scaling, nil
}

package ops

import (
	_ "embed"
	"fmt"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/tile"
	"github.com/clew/clew/ops/internal/groupnorm"
)

//go:embed ptx/groupnorm.ptx
var groupNormPTX string

func (k groupNormKernel) CUDA(a graph.CUDAArgs) []graph.Launch {
	x, weight, bias, y, stats := a.In[0], a.In[1], a.In[2], a.Out[0], a.Out[1]
	p := newNormPasses(groupnorm.Spec(k), a, x.Address|y.Address)
	return []graph.Launch{
		p.overVoxels("groupnorm_moments", p.moments, x, 0, 0, k.Spatial, k.Channels, p.partVoxels, k.Groups),
		p.overGroups("groupnorm_maps", p.maps, stats, p.moments, x, weight, bias,
			k.N, k.Spatial, k.Channels, k.Groups, p.parts, k.Epsilon),
		p.overVoxels("groupnorm_apply", y, x, 0, p.maps, k.Spatial, k.Channels, p.partVoxels),
	}
}

func (k groupNormGradKernel) CUDA(a graph.CUDAArgs) []graph.Launch {
	dy, x, stats, weight := a.In[0], a.In[1], a.In[2], a.In[3]
	dx, dweight, dbias, shares := a.Out[0], a.Out[1], a.Out[2], a.Out[3]
	p := newNormPasses(groupnorm.Spec(k), a, x.Address|dy.Address|dx.Address)
	sum := graph.Launch{PTX: groupNormPTX, Entry: "groupnorm_grad_sum", Params: graph.Slots(dweight, dbias, shares, k.N, k.Channels)}
	sum.Grid, sum.Block = tile.SumLaunch(k.N, 2*k.Channels)
	return []graph.Launch{
		p.overVoxels("groupnorm_grad_moments", p.moments, x, dy, stats, k.Spatial, k.Channels, p.partVoxels, k.Groups),
		p.overGroups("groupnorm_grad_maps", p.maps, shares, p.moments, stats, weight,
			k.N, k.Spatial, k.Channels, k.Groups, p.parts),
		p.overVoxels("groupnorm_grad_apply", dx, x, dy, p.maps, k.Spatial, k.Channels, p.partVoxels),
		sum,
	}
}

// normPasses lays out the launches of groupnorm.cu.
type normPasses struct {
	groupnorm.Spec
	runChannels       int // that a thread reads with one load
	across, down      int // a block's threads, along the channels and the voxels
	blocks            int // for each part
	parts, partVoxels int // of a sample
	moments, maps     uint64
}

// newNormPasses takes the bitwise or of the addresses of the large buffers.
func newNormPasses(s groupnorm.Spec, a graph.CUDAArgs, addresses uint64) normPasses {
	const (
		manyBlocks  = 4096
		leastVoxels = 8  // for each thread
		mostParts   = 64 // one thread adds them up
		structBytes = 16 // of Moments, and of Affine
	)
	p := normPasses{Spec: s, runChannels: 1, down: 1}
	if s.Channels%4 == 0 {
		p.runChannels = 4
	}
	p.across = min(s.Channels/p.runChannels, tile.Threads)
	for 2*p.down*p.across <= tile.Threads && p.down*leastVoxels < s.Spatial {
		p.down *= 2
	}
	p.partVoxels = groupsOf(max(1, min(manyBlocks/s.N, s.Spatial/(p.down*leastVoxels), mostParts)), s.Spatial)
	p.parts = groupsOf(p.partVoxels, s.Spatial)
	p.moments, p.maps = a.Scratch(structBytes*s.N*p.parts*s.Channels), a.Scratch(structBytes*s.N*s.Channels)

	// The addresses come last: they must change neither the scratch nor the order of the sums.
	if addresses%16 != 0 {
		p.runChannels = 1
	}
	p.blocks = s.N * groupsOf(p.across, s.Channels/p.runChannels)
	return p
}

func (p normPasses) overVoxels(kernel string, params ...any) graph.Launch {
	return graph.Launch{
		PTX: groupNormPTX, Entry: fmt.Sprint(kernel, "_", p.runChannels), Params: graph.Slots(params...),
		Grid: [3]int{p.blocks, p.parts}, Block: [3]int{p.across, p.down},
	}
}

func (p normPasses) overGroups(kernel string, params ...any) graph.Launch {
	return graph.Launch{
		PTX: groupNormPTX, Entry: kernel, Params: graph.Slots(params...),
		Grid: [3]int{groupsOf(tile.Threads, p.N*p.Groups)}, Block: [3]int{tile.Threads},
	}
}

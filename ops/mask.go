package ops

import (
	_ "embed"
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/mask.ptx
var maskPTX string

// A MaskStore holds a binary volume for each lane, to draw in. A mask costs what is drawn, not what its volume
// holds: 8³ bricks of bits come from the lane's own pool, behind a table of two bytes a brick.
//
// A lane may move to another case only when its mask is empty.
type MaskStore struct {
	grids  grids
	layout maskLayout
	words  *tensor.Dense // (lanes, words) int64
}

// maxStoreBytes is far above any real store. Asking the system for more could end the process.
const maxStoreBytes = 1 << 37

// NewMaskStore returns empty masks for lanes that can be in cases of the given shapes. Each has a pool of at
// most maxBricks bricks, of 68 bytes each, and never more than the largest case has. A store that is larger than the
// machine's memory is an error.
func NewMaskStore(shapes [][3]int, lanes, maxBricks int) (*MaskStore, error) {
	g, err := newGrids(shapes)
	if err != nil {
		return nil, fmt.Errorf("NewMaskStore: %w", err)
	}
	if lanes < 1 || maxBricks < 1 || maxBricks > math.MaxUint16 {
		return nil, fmt.Errorf("NewMaskStore: got %d lanes and %d bricks, want at least one lane and 1 to %d bricks",
			lanes, maxBricks, math.MaxUint16)
	}
	var layout maskLayout
	for _, s := range shapes {
		layout.tableLen = max(layout.tableLen, brickCount(s))
	}
	layout.poolLen = min(maxBricks, layout.tableLen)
	if int64(lanes) > maxStoreBytes/(8*int64(layout.words())) {
		return nil, fmt.Errorf("NewMaskStore: %d lanes of %d bytes are too many", lanes, 8*layout.words())
	}
	if err := memory.CheckFits(8 * lanes * layout.words()); err != nil {
		return nil, fmt.Errorf("NewMaskStore: %d lanes of %d bytes do not fit: %w", lanes, 8*layout.words(), err)
	}
	words := memory.Zeros[int64](lanes * layout.words())
	return &MaskStore{g, layout, tensor.New(tensor.WithShape(lanes, layout.words()), tensor.WithBacking(words))}, nil
}

// BytesPerLane returns the most memory that one lane's mask can take.
func (s *MaskStore) BytesPerLane() int { return 8 * s.layout.words() }

// State makes the store a state of the graph and returns its first version.
func (s *MaskStore) State(g *G.ExprGraph, name string) (Mask, error) {
	if s == nil || s.words == nil {
		return Mask{}, fmt.Errorf("mask %q: the store was not made by NewMaskStore", name)
	}
	if g == nil {
		return Mask{}, fmt.Errorf("mask %q: the graph is nil", name)
	}
	version, err := graph.State(g, name, s.words)
	return Mask{s, version}, err
}

// A Mask is one version of a MaskStore.
type Mask struct {
	store   *MaskStore
	version *G.Node
}

// Node returns the version's node, for graph.Only.
func (m Mask) Node() *G.Node { return m.version }

// MaskCounts are the running counts of a mask, each an (N) node. Reading them touches no brick.
type MaskCounts struct {
	Voxels   *G.Node // int32: the voxels drawn
	InRegion *G.Node // int32: those of them that were inside the Region of the Spheres that drew them
	Full     *G.Node // bool: something was left undrawn because the pool had run out
}

// Counts returns the counts of this version.
func (m Mask) Counts() (c MaskCounts, err error) {
	read := func(name string, word int, dtype tensor.Dtype) (n *G.Node) {
		if err == nil {
			n, err = constantOp(name, func(b *builder, in []value) value {
				return b.Cast(b.Reshape(b.Slice(in[0], 1, word, word+1), in[0].Shape()[0]), dtype)
			}, m.inputs()...)
		}
		return n
	}
	c = MaskCounts{read("MaskVoxels", 0, i32), read("MaskInRegion", 1, i32), read("MaskFull", 2, tensor.Bool)}
	return c, err
}

func (m Mask) inputs() []input { return []input{{"the mask", m.version}} }

func (m Mask) arguments(b *builder, lanes int, in []value) (bitsLayout, []value) {
	b.Check(in[0].Shape()[0] == lanes, "the mask has %d lanes and the other inputs %d", in[0].Shape()[0], lanes)
	return bitsLayout{m.store.layout}, []value{b.Const(m.store.grids.table), in[0]}
}

// ClearMask empties the lanes where an (N) condition holds, and returns the next version.
// It touches only the bricks that were drawn.
func ClearMask(m Mask, condition *G.Node) (Mask, error) {
	next, err := constantOp("ClearMask", func(b *builder, in []value) value {
		b.Expect("the condition", in[1], tensor.Bool, in[0].Shape()[0])
		return b.Call(graph.Call{Kernel: clearMaskKernel{m.store.layout}, State: in[:1], In: in[1:]})[0]
	}, append(m.inputs(), input{"the condition", condition})...)
	return Mask{m.store, next}, err
}

type clearMaskKernel struct{ layout maskLayout }

func (clearMaskKernel) RowUse() rowwise.Use {
	return rowwise.Use{In: []int{0}, State: true, Heavy: true}
}

func (k clearMaskKernel) CPU(args graph.Args) []graph.Task {
	words, condition := graph.Data[uint64](args.State[0]), graph.Data[bool](args.In[0])
	return forEach(len(condition), 20, func(lane int) {
		if condition[lane] {
			m := k.layout.lane(words, lane)
			m.clear()
		}
	})
}

func (k clearMaskKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	store, condition := args.Table(k.layout.onCUDA(args.State[0])), args.In[0]
	return blockPerItem(maskPTX, "clear_mask", condition.Bytes, store, condition, condition.Bytes)
}

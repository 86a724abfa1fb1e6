package axis

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

func TestUnfoldAndItsGradientMatchAPlainLoop(t *testing.T) {
	const samples, channels = 2, 3
	cells, voxels := volume.Shape{2, 3, 4}, volume.Shape{4, 6, 8}
	s, size := expr.In(G.NewGraph()), samples*channels*voxels.Len()
	counting := func(name string, channels int, shape volume.Shape) expr.X {
		return s.Input(name, tensor.New(tensor.WithShape(samples, channels, shape[0], shape[1], shape[2]), tensor.WithBacking(tensor.Range(tensor.Float32, 0, size))))
	}
	x := counting("x", CellVoxels*channels, cells)
	y := s.Of(unfold(x.Node))
	dx, err := graph.Grad(y.Mul(counting("dy", channels, voxels)).Total().Node, x.Node)
	require.NoError(t, err)
	program, err := graph.Compile(s.Graph, graph.Only(y.Node, dx[0]))
	require.NoError(t, err)
	defer program.Close()
	require.NoError(t, program.RunAll())

	wantY, wantDX := make([]float32, size), make([]float32, size)
	for from := range size {
		cell, c, k, n := from%cells.Len(), from/cells.Len()%channels, from/cells.Len()/channels%CellVoxels, from/(size/samples)
		to := (n*channels+c)*voxels.Len() + voxels.Index(InCell(cells.Voxel(cell), k))
		wantY[to], wantDX[from] = float32(from), float32(to)
	}
	assert.Equal(t, wantY, graph.DataOf(y.Node.Value()))
	assert.Equal(t, wantDX, graph.DataOf(dx[0].Value()))
}

func TestWindowsCoverEverySide(t *testing.T) {
	for side := 2; side < 700; side += 2 {
		width, origins := windowsAlong(side)
		require.Zero(t, width%Grain, side)
		require.LessOrEqual(t, width, widestWindow, side)
		require.Zero(t, origins[0], side)
		require.GreaterOrEqual(t, origins[len(origins)-1]+width, side)
		for i := 1; i < len(origins); i++ {
			require.Zero(t, origins[i]%2, side)
			require.GreaterOrEqual(t, origins[i-1]+width-origins[i], 2*rimVox-2, side)
		}
	}
}

const tubeRadiusVox = 5

// straightTube returns a noisy tube with a bright wall, through the middle of a grid.
func straightTube(shape volume.Shape, along r3.Vec) (in *Input, middle r3.Vec) {
	middle = r3.Scale(0.5, curve.Vec(volume.Voxel(shape).Point()))
	image, mask, random := make([]float32, shape.Len()), make([]float32, shape.Len()), rand.New(rand.NewPCG(1, 2))
	for i := range image {
		switch off := r3.Norm(r3.Cross(r3.Sub(curve.Vec(shape.Voxel(i).Point()), middle), along)); {
		case off < tubeRadiusVox-1:
			image[i], mask[i] = 0.42, 1
		case off < tubeRadiusVox:
			image[i], mask[i] = 0.55, 1
		default:
			image[i] = 0.15
		}
		image[i] += 0.02 * float32(random.NormFloat64())
	}
	return NewInput(shape, image, mask), middle
}

func TestTheFieldOfAnObliqueTubeIsRightInEveryViewAndAcrossWindows(t *testing.T) {
	along := r3.Unit(r3.Vec{X: 0.2, Y: -0.3, Z: 1})
	in, middle := straightTube(volume.Shape{44, 54, widestWindow + 10}, along)
	network, err := BuiltIn()
	require.NoError(t, err)
	fields, err := network.Fields(t.Context(), nil, in, [3]bool{}, [3]bool{true, false, false}, [3]bool{false, true, true})
	require.NoError(t, err)
	aside, _ := curve.Across(along)
	for _, f := range append(fields, Mean(fields...)) {
		for arc := -45.0; arc <= 45; arc += 3 {
			p := r3.Add(middle, r3.Scale(arc, along))
			assert.Greater(t, f.ClosenessAt(p), 0.6)
			assert.Less(t, f.ClosenessAt(r3.Add(p, r3.Scale(4, aside))), 0.1)
			assert.Greater(t, math.Abs(r3.Dot(f.HeadingAt(p).Likeliest(), along)), 0.98)
			assert.InEpsilon(t, tubeRadiusVox, f.RadiusAt(p), 0.2)
		}
	}
}

func TestMissingWeightsAreAnError(t *testing.T) {
	in, _ := straightTube(volume.Shape{8, 8, 8}, r3.Vec{Z: 1})
	_, err := new(Network).Fields(t.Context(), nil, in, [3]bool{})
	assert.ErrorContains(t, err, "no weight stem.weight")
}

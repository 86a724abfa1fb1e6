//go:build gpu

package ops_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
	"github.com/clew/clew/ops"
)

// misaligned is channelsLast, in memory that starts one element past a boundary.
func misaligned(x *G.Node) *G.Node {
	return must(graph.Apply(graph.Op{
		Name: "Misaligned",
		Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			last := b.Transpose(in[0], 0, 2, 3, 4, 1)
			flat := b.Reshape(last, last.Size())
			shifted := b.Slice(b.Concat(0, b.Slice(flat, 0, 0, 1), flat), 0, 1, 1+last.Size())
			return b.Transpose(b.Reshape(shifted, last.Shape()...), 0, 4, 1, 2, 3)
		},
		Grad: func(_ int, _ []*G.Node, _, grad *G.Node) (*G.Node, error) { return misaligned(grad), nil },
	}, x))
}

// volumeLayouts lay out a volume and its gradient.
var volumeLayouts = map[string]func(*G.Node) *G.Node{
	"planar": func(x *G.Node) *G.Node { return x }, "last": channelsLast, "misaligned": misaligned,
}

// layerCase returns the case whose outputs are a layer's result and the gradients of all its inputs.
func layerCase(layout string, in []array, values func(shape ...int) array, layer func(in []*G.Node) *G.Node) opCase {
	lay := volumeLayouts[layout]
	return opCase{inputs: in, build: func(in []*G.Node) []*G.Node {
		y := lay(layer(append([]*G.Node{lay(in[0])}, in[1:]...)))
		return append([]*G.Node{y}, pullBack(y, values(y.Shape()...), in...)...)
	}}
}

func randomFloats(shape ...int) array { return newSource().floats(shape...) }

// smallWholeNumbers have products and sums that are exact in any precision and order.
func smallWholeNumbers(shape ...int) array {
	a := newSource().ints(-7, 7, shape...)
	a.dtype = f32
	return a
}

type convShape struct {
	layout      string
	x, weight   []int
	stride, pad [3]int
	bias        bool
}

func (c convShape) of(values func(shape ...int) array) opCase {
	in := []array{values(c.x...), values(c.weight...)}
	if c.bias {
		in = append(in, values(c.weight[0]))
	}
	return layerCase(c.layout, in, values, func(in []*G.Node) *G.Node {
		return must(ops.Conv3D(in[0], in[1], optional(in, 2), c.stride, c.pad))
	})
}

// requireExact wants the CPU's results from whole numbers, in both precisions. Only the sign of a zero may differ.
func (c convShape) requireExact(t *testing.T) {
	layer := c.of(smallWholeNumbers)
	want := layer.runOn(t, cpu(t, 1))
	requireAllClose(t, want, layer.runOn(t, gputest.Device(t)), math.SmallestNonzeroFloat64, "in float32")
	requireAllClose(t, want, layer.runOn(t, gputest.TF32Device(t)), math.SmallestNonzeroFloat64, "in TF32")
}

func TestGPUConv3DOfWholeNumbersIsExact(t *testing.T) {
	for _, c := range []convShape{
		// Each tile, with single and with wide loads.
		{"planar", []int{3, 3, 5, 4, 3}, []int{5, 3, 3, 3, 3}, cube(1), cube(1), true},
		{"last", []int{2, 19, 3, 4, 5}, []int{21, 19, 1, 2, 3}, [3]int{1, 1, 2}, [3]int{0, 1, 2}, true},
		{"planar", []int{2, 67, 2, 3, 3}, []int{69, 67, 1, 1, 2}, cube(1), cube(0), false},
		{"last", []int{3, 8, 5, 7, 5}, []int{12, 8, 2, 2, 2}, cube(2), cube(0), false},
		{"last", []int{2, 20, 5, 4, 3}, []int{24, 20, 3, 1, 3}, cube(2), cube(1), true},
		{"last", []int{2, 68, 2, 3, 3}, []int{72, 68, 1, 2, 1}, cube(1), cube(0), true},
		{"misaligned", []int{2, 4, 3, 4, 5}, []int{8, 4, 2, 3, 2}, cube(1), cube(1), true},
		// A cut depth: of the result, of both it and the input's gradient by phases, and of the weight's gradient.
		{"planar", []int{1, 13, 3, 3, 3}, []int{3, 13, 3, 3, 3}, cube(1), cube(1), true},
		{"last", []int{1, 12, 3, 4, 5}, []int{32, 12, 3, 3, 3}, cube(2), cube(1), true},
		{"planar", []int{5, 2, 7, 9, 11}, []int{6, 2, 2, 2, 2}, cube(1), cube(0), true},
		// A depth that is cut among blocks too: the result's, and the weight gradient's.
		{"last", []int{1, 80, 3, 3, 3}, []int{4, 80, 3, 3, 3}, cube(1), cube(0), true},
		{"planar", []int{3, 1, 8, 9, 12}, []int{3, 1, 1, 1, 2}, cube(1), cube(0), true},
		// A bias whose line starts a tile of the weight's gradient.
		{"last", []int{5, 16, 4, 4, 6}, []int{4, 16, 2, 2, 2}, cube(1), cube(0), true},
		// Inputs that no tap reaches: some, and all.
		{"last", []int{2, 4, 7, 2, 8}, []int{4, 4, 2, 1, 1}, [3]int{3, 5, 4}, cube(0), true},
		{"planar", []int{2, 2, 1, 1, 1}, []int{3, 2, 1, 1, 1}, cube(3), cube(1), true},
	} {
		t.Run(fmt.Sprint(c), c.requireExact)
	}
}

func TestGPUConv3DAtTheNetworksLayers(t *testing.T) {
	for _, c := range []convShape{
		{"planar", []int{2, 4, 16, 16, 16}, []int{16, 4, 2, 2, 2}, cube(2), cube(0), true},
		{"planar", []int{2, 3, 16, 16, 16}, []int{16, 3, 3, 3, 3}, cube(1), cube(1), false},
		{"last", []int{2, 16, 8, 8, 8}, []int{32, 16, 3, 3, 3}, cube(2), cube(1), true},
		{"last", []int{3, 32, 4, 4, 4}, []int{64, 32, 3, 3, 3}, cube(1), cube(1), false},
		{"last", []int{3, 64, 4, 4, 4}, []int{64, 64, 2, 2, 2}, cube(2), cube(0), false},
	} {
		t.Run(fmt.Sprint(c), c.requireExact)
	}
}

func TestGPUConv3DAtRandomShapes(t *testing.T) {
	r := newSource()
	channels := func() int { return []int{1, 2, 3, 4, 8, 17, 20, 36}[r.IntN(8)] }
	for i := range 40 {
		in := channels()
		c := convShape{
			layout: []string{"planar", "last", "misaligned"}[i%3], bias: i%2 == 0,
			x: []int{1 + r.IntN(3), in}, weight: []int{channels(), in},
		}
		for axis := range 3 {
			size := 1 + r.IntN(6)
			c.stride[axis], c.pad[axis] = 1+r.IntN(3), r.IntN(3)
			c.x, c.weight = append(c.x, size), append(c.weight, 1+r.IntN(min(4, size+2*c.pad[axis])))
		}
		t.Run(fmt.Sprint(c), c.requireExact)
	}
}

func TestGPUConv3DPrecision(t *testing.T) {
	for _, c := range []convShape{
		{"planar", []int{2, 3, 5, 6, 7}, []int{16, 3, 3, 3, 3}, cube(1), cube(1), false},
		{"last", []int{3, 16, 4, 6, 6}, []int{32, 16, 2, 2, 2}, cube(2), cube(0), false},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			layer := c.of(randomFloats)
			want, exact, rounded := layer.runOn(t, cpu(t, 1)), layer.runOn(t, gputest.Device(t)), layer.runOn(t, gputest.TF32Device(t))
			for i := range want {
				relativeError := func(got array) float64 {
					var wrong, size float64
					for j, w := range want[i].data {
						wrong, size = math.Hypot(wrong, got.data[j]-w), math.Hypot(size, w)
					}
					return wrong / size
				}
				assert.Less(t, relativeError(exact[i]), 1e-6, "result %d", i)
				// Rounding both operands to the nearest of 11 bits gives 2.6e-4, and cutting them off three times that.
				assert.InDelta(t, 2.6e-4, relativeError(rounded[i]), 1e-4, "result %d", i)
			}
		})
	}
}

// tf32Deviation returns the worst of a layer's result and gradients on a device, against the CPU's from rounded
// operands. Each is one product of two of x, the weight and the result's gradient. The bias is added unrounded.
func (c convShape) tf32Deviation(t *testing.T, device graph.Device) (worst float64) {
	rounded := func(shape ...int) array {
		a := randomFloats(shape...)
		if len(shape) == 1 {
			return a
		}
		return filled(f32, shape, func(i int) float64 { return gputest.RoundToTF32(a.data[i]) })
	}
	want, got := c.of(rounded).runOn(t, cpu(t, 1)), c.of(randomFloats).runOn(t, device)
	for i := range want {
		worst = max(worst, gputest.Deviation(want[i].data, got[i].data))
	}
	return worst
}

// A whole network cannot be held this tightly: a last bit that differs after one layer can round the other way in the next.
func TestGPUConv3DRoundsItsOperandsToTF32(t *testing.T) {
	shapes := []convShape{
		// Each tile, with single and with wide loads; then a cut depth.
		{"planar", []int{3, 3, 5, 4, 3}, []int{5, 3, 3, 3, 3}, cube(1), cube(1), true},
		{"last", []int{2, 19, 3, 4, 5}, []int{21, 19, 1, 2, 3}, [3]int{1, 1, 2}, [3]int{0, 1, 2}, true},
		{"planar", []int{2, 67, 2, 3, 3}, []int{69, 67, 1, 1, 2}, cube(1), cube(0), false},
		{"last", []int{3, 8, 5, 7, 5}, []int{12, 8, 2, 2, 2}, cube(2), cube(0), false},
		{"last", []int{2, 20, 5, 4, 3}, []int{24, 20, 3, 1, 3}, cube(2), cube(1), true},
		{"last", []int{2, 68, 2, 3, 3}, []int{72, 68, 1, 2, 1}, cube(1), cube(0), true},
		{"last", []int{1, 12, 3, 4, 5}, []int{32, 12, 3, 3, 3}, cube(2), cube(1), true},
		{"planar", []int{5, 2, 7, 9, 11}, []int{6, 2, 2, 2, 2}, cube(1), cube(0), true},
	}
	for _, c := range shapes {
		assert.Less(t, c.tf32Deviation(t, gputest.TF32Device(t)), gputest.TF32Tolerance, "%v", c)
	}
	assert.Greater(t, shapes[0].tf32Deviation(t, gputest.WrongTF32Device(t)), 20*gputest.TF32Tolerance, "a wrong kernel")
}

func TestGPUConv3DRefusesAHugeSample(t *testing.T) {
	g := G.NewGraph()
	voxel := func(name string) *G.Node { return graph.Input(g, name, zeros(f32, 1, 1, 1, 1, 1).value()) }
	y := must(ops.Conv3D(voxel("x"), voxel("weight"), nil, cube(1), cube(600)))
	_, err := graph.Compile(g, graph.Only(total(y)), graph.On(gputest.Device(t)))
	require.ErrorContains(t, err, "a convolution on CUDA takes")
}

func TestGPUGroupNorm(t *testing.T) {
	for _, c := range []struct {
		layout string
		x      []int
		groups int
		mean   float64
	}{
		{"planar", []int{3, 15, 1, 3, 5}, 3, 0},
		{"last", []int{2, 16, 11, 10, 11}, 8, 0}, // in several parts
		{"last", []int{1, 3, 11, 10, 11}, 1, 0},
		{"misaligned", []int{2, 12, 3, 5, 7}, 2, 0},
		{"last", []int{2, 259, 1, 1, 3}, 7, 0}, // more channels than a block has threads
		{"last", []int{1, 1028, 1, 1, 3}, 2, 0},
		{"last", []int{70, 4, 1, 2, 3}, 2, 0},
		{"last", []int{2, 8, 3, 5, 7}, 4, 1e4},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := newSource()
			in := []array{r.uniform(c.mean-1, c.mean+3, c.x...), r.floats(c.x[1]), r.floats(c.x[1])}
			layer := layerCase(c.layout, in, randomFloats, func(in []*G.Node) *G.Node {
				return must(ops.GroupNorm(in[0], in[1], in[2], c.groups, 1e-5))
			})
			requireAllClose(t, layer.runOn(t, cpu(t, 1)), layer.runOn(t, gputest.Device(t)), 1e-6, "on CUDA")
		})
	}
}

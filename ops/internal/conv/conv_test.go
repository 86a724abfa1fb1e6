package conv

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

func cube(n int) [3]int { return [3]int{n, n, n} }

// layer returns a cubic convolution, planar if it has as few channels as an observation.
func layer(n, in, out, size, kernel, stride, pad int) Spec {
	return Spec{
		N: n, In: in, Out: out, PlanarInput: in == 3,
		Size: cube(size), Kernel: cube(kernel), Stride: cube(stride), Pad: cube(pad),
	}
}

func (s Spec) lengths() (x, y, w int) {
	return s.N * s.In * volume(s.Size), s.N * s.Out * volume(s.OutSize()), s.Out * s.In * s.taps()
}

// reference computes all the results from the definition, one product at a time.
func reference(s Spec, x, w, bias, dy []float32) (y, dx, dw, dbias []float64) {
	y, dx = make([]float64, len(dy)), make([]float64, len(x))
	dw, dbias = make([]float64, len(w)), make([]float64, s.Out)
	for i, v := range dy {
		dbias[i%s.Out] += float64(v)
		if bias != nil {
			y[i] = float64(bias[i%s.Out])
		}
	}
	o, k := s.OutSize(), s.Kernel
	outs, ins := volume(o), volume(s.Size)
	for np := range s.N * outs {
		n, p := np/outs, np%outs
		for t := range s.taps() {
			d := p/(o[1]*o[2])*s.Stride[0] + t/(k[1]*k[2]) - s.Pad[0]
			h := p/o[2]%o[1]*s.Stride[1] + t/k[2]%k[1] - s.Pad[1]
			v := p%o[2]*s.Stride[2] + t%k[2] - s.Pad[2]
			if min(d, h, v) < 0 || d >= s.Size[0] || h >= s.Size[1] || v >= s.Size[2] {
				continue
			}
			voxel := (d*s.Size[1]+h)*s.Size[2] + v
			for c := range s.In {
				dxi := (n*ins+voxel)*s.In + c
				xi := dxi
				if s.PlanarInput {
					xi = (n*s.In+c)*ins + voxel
				}
				for f := range s.Out {
					yi, wi := np*s.Out+f, (f*s.In+c)*s.taps()+t
					y[yi] += float64(x[xi]) * float64(w[wi])
					dx[dxi] += float64(dy[yi]) * float64(w[wi])
					dw[wi] += float64(dy[yi]) * float64(x[xi])
				}
			}
		}
	}
	return y, dx, dw, dbias
}

// asOutput lays out values that have their channels last as s wants its output.
func asOutput[T any](s Spec, values []T) []T {
	if !s.PlanarOutput {
		return values
	}
	planar, voxels := make([]T, len(values)), volume(s.OutSize())
	for i, v := range values {
		planar[(i/s.Out/voxels*s.Out+i%s.Out)*voxels+i/s.Out%voxels] = v
	}
	return planar
}

func check(t *testing.T, rng *rand.Rand, s Spec, withBias bool) {
	poisoned := func(n int) []float32 { return kerneltest.Poisoned(t, n) }
	xLen, yLen, wLen := s.lengths()
	x, y, w := poisoned(xLen), poisoned(yLen), poisoned(wLen)
	dx, dy, dw := poisoned(xLen), poisoned(yLen), poisoned(wLen)
	var bias, dbias []float32
	if withBias {
		bias, dbias = poisoned(s.Out), poisoned(s.Out)
	}
	forwardSpace, inputSpace := poisoned(s.ForwardWorkspace()), poisoned(s.InputGradWorkspace())
	weightSpace := poisoned(s.WeightGradWorkspace())
	forward := s.Forward(y, x, w, bias, forwardSpace)
	var activation []float32
	if s.ReLU {
		activation = poisoned(xLen)
	}
	storedDy := poisoned(yLen)
	inputGrad := s.InputGrad(dx, dy, w, activation, inputSpace)
	weightGrad := s.WeightGrad(dw, dbias, x, storedDy, weightSpace)

	// The operands get their values only after the tasks are built.
	for _, operand := range [][]float32{x, w, bias, dy, activation} {
		kerneltest.Randomize(rng, operand)
	}
	copy(storedDy, asOutput(s, dy))
	kerneltest.Run(t, forward, forwardSpace, y)
	kerneltest.Run(t, inputGrad, inputSpace, dx)
	kerneltest.Run(t, weightGrad, weightSpace, dw, dbias)

	tolerance := func(terms int) float64 { return 2e-6 * math.Sqrt(float64(terms+1)) }
	wantY, wantDx, wantDw, wantDbias := reference(s, x, w, bias, dy)
	if s.ReLU {
		for i, v := range wantY {
			wantY[i] = max(v, 0)
		}
		for i, v := range activation {
			if v <= 0 {
				wantDx[i] = 0
			}
		}
	}
	kerneltest.RequireClose(t, asOutput(s, wantY), y, tolerance(s.In*s.taps()), "y")
	kerneltest.RequireClose(t, wantDx, dx, tolerance(s.Out*s.taps()), "dx")
	kerneltest.RequireClose(t, wantDw, dw, tolerance(yLen/s.Out), "dw")
	if withBias {
		kerneltest.RequireClose(t, wantDbias, dbias, tolerance(yLen/s.Out), "dbias")
	}
}

func TestLayersMatchReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i, s := range []Spec{
		layer(1, 1, 1, 1, 1, 1, 0),
		layer(0, 2, 3, 4, 3, 1, 1),
		layer(2, 2, 3, 1, 1, 2, 1), // every tap falls on padding
		layer(2, 5, 4, 7, 2, 3, 0), // the stride skips voxels
		layer(19, 3, 16, 8, 2, 2, 0),
		layer(1, 3, 16, 32, 3, 2, 1),
		layer(2, 16, 32, 7, 3, 1, 1),
		layer(3, 32, 64, 8, 3, 2, 1),
		layer(2, 64, 64, 4, 2, 2, 0),
		layer(2, 17, 35, 5, 3, 1, 2),
	} {
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) { check(t, rng, s, i%3 != 0) })
	}
}

func TestSamplesOfSeveralSlabsMatchReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, s := range []Spec{
		{
			N: 2, In: 3, Out: 5, PlanarInput: true,
			Size: [3]int{11, 45, 47}, Kernel: [3]int{3, 1, 2}, Stride: cube(1), Pad: cube(1),
		},
		{N: 1, In: 16, Out: 16, Size: [3]int{23, 21, 20}, Kernel: cube(2), Stride: cube(2)},
		{
			N: 1, In: 16, Out: 3,
			Size: [3]int{22, 21, 20}, Kernel: [3]int{3, 2, 1}, Stride: [3]int{3, 2, 2}, Pad: [3]int{1, 0, 0},
		},
		// Whole slabs lie in the padding.
		{N: 1, In: 16, Out: 16, Size: [3]int{3, 46, 46}, Kernel: cube(1), Stride: cube(1), Pad: [3]int{2, 0, 0}},
	} {
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) {
			require.Greater(t, s.forwardSweep().slabs, 1)
			require.Greater(t, s.backwardSweep().slabs, 1)
			check(t, rng, s, true)
			s.PlanarOutput, s.ReLU = true, true
			check(t, rng, s, true)
		})
	}
}

func TestWideKernelsReadAPaddedCopy(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, s := range []Spec{layer(2, 3, 16, 6, 5, 1, 2), layer(35, 2, 19, 5, 5, 1, 2), layer(1, 5, 4, 20, 5, 1, 2)} {
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) {
			require.True(t, s.forwardSweep().window.copied && s.backwardSweep().window.copied)
			check(t, rng, s, true)
		})
	}
}

func TestNoProductIsSpentOnPadding(t *testing.T) {
	// Along an axis, the first of 4 positions has 2 taps within the input, and the others 3.
	const taps = 11 * 11 * 11
	s := layer(1, 16, 16, 8, 3, 2, 1)
	for _, sweep := range []*sweep{s.forwardSweep(), s.backwardSweep()} {
		require.False(t, sweep.window.copied)
		require.Equal(t, taps*16, sweep.slabSteps)
	}
}

func TestRandomShapesMatchReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		s := Spec{N: 1 + rng.IntN(3), In: 1 + rng.IntN(1+rng.IntN(20)), Out: 1 + rng.IntN(20)}
		s.PlanarInput, s.PlanarOutput, s.ReLU = rng.IntN(2) == 0, rng.IntN(2) == 0, rng.IntN(2) == 0
		if rng.IntN(8) == 0 {
			s.N += 2*fewSlabs + rng.IntN(2*fewSlabs) // so that samples share slabs
		}
		for a := range 3 {
			s.Size[a], s.Stride[a], s.Pad[a] = 1+rng.IntN(7), 1+rng.IntN(3), rng.IntN(1+rng.IntN(4))
			s.Kernel[a] = 1 + rng.IntN(min(4, s.Size[a]+2*s.Pad[a]))
		}
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) { check(t, rng, s, rng.IntN(2) == 0) })
	}
}

// TestAVX512HasTheBitsOfAVX2 leaves the comparison to kerneltest.Run. Its shapes are small enough to emulate, and
// have one to four panels on each side.
func TestAVX512HasTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	rng := rand.New(rand.NewPCG(7, 8))
	for i, s := range []Spec{
		layer(2, 2, 19, 1, 1, 2, 1),  // every tap falls on padding
		layer(1, 17, 33, 5, 2, 3, 0), // the stride skips voxels
		layer(17, 3, 16, 8, 2, 2, 0), // the weight gradient has two parts
		layer(1, 2, 32, 7, 1, 1, 0),  // several blocks of voxels
		layer(1, 11, 35, 2, 3, 1, 1), // several blocks of terms
		layer(1, 49, 64, 3, 2, 2, 1),
	} {
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) { check(t, rng, s, i%3 != 0) })
	}
}

func TestWeightGradWorkspaceDoesNotGrowWithTheBatch(t *testing.T) {
	s := layer(4096, 128, 128, 8, 3, 1, 1)
	_, _, wLen := s.lengths()
	require.Less(t, s.WeightGradWorkspace(), 2*fewParts*wLen)
}

func TestNaNReachesOnlyTheOutputsThatSeeIt(t *testing.T) {
	s := layer(2, 2, 3, 5, 3, 1, 1)
	xLen, yLen, wLen := s.lengths()
	x, y, workspace := make([]float32, xLen), make([]float32, yLen), make([]float32, s.ForwardWorkspace())
	x[0] = float32(math.NaN())
	kerneltest.Run(t, s.Forward(y, x, make([]float32, wLen), nil, workspace), workspace, y)
	for i, v := range y {
		voxel := i / s.Out
		require.Equal(t, max(voxel/25, voxel/5%5, voxel%5) <= 1, math.IsNaN(float64(v)), "element %d", i)
	}
}

func BenchmarkLayers(b *testing.B) {
	for _, l := range []struct {
		name string
		Spec
	}{
		{"small", layer(256, 3, 16, 8, 2, 2, 0)},
		{"strided1", layer(64, 3, 16, 32, 3, 2, 1)},
		{"strided2", layer(64, 16, 32, 16, 3, 2, 1)},
		{"strided3", layer(64, 32, 64, 8, 3, 2, 1)},
		{"navigator1", layer(64, 3, 16, 32, 3, 1, 1)},
		{"navigator2", layer(64, 16, 16, 32, 2, 2, 0)},
		{"navigator3", layer(64, 16, 32, 16, 3, 1, 1)},
		{"navigator4", layer(64, 32, 32, 16, 2, 2, 0)},
		{"navigator5", layer(64, 32, 64, 8, 3, 1, 1)},
		{"navigator6", layer(64, 64, 64, 8, 2, 2, 0)},
	} {
		b.Run(l.name, func(b *testing.B) {
			xLen, yLen, wLen := l.lengths()
			operand, flops := kerneltest.Operand, 2*yLen*l.In*l.taps()
			x, y, w, bias := operand(xLen), operand(yLen), operand(wLen), operand(l.Out)
			b.Run("forward", func(b *testing.B) {
				kerneltest.Bench(b, l.Forward(y, x, w, bias, operand(l.ForwardWorkspace())), flops, "GFLOP/s")
			})
			b.Run("dw", func(b *testing.B) {
				tasks := l.WeightGrad(operand(wLen), bias, x, y, operand(l.WeightGradWorkspace()))
				kerneltest.Bench(b, tasks, flops, "GFLOP/s")
			})
			if !l.PlanarInput {
				b.Run("dx", func(b *testing.B) {
					kerneltest.Bench(b, l.InputGrad(x, y, w, nil, operand(l.InputGradWorkspace())), flops, "GFLOP/s")
				})
			}
		})
	}
}

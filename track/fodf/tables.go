package fodf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume"
)

// tableSizes describes the constants that the kernels read. Kernels know a vertex by its column.
type tableSizes struct {
	shape           volume.Shape
	count, channels int                 // of a voxel's coefficients, without and with padding
	width, folds    int                 // of the columns
	kinds           [mirrorings + 1]int // where each starts in terms

	stopGrid          stopGrid
	threshold, cutoff float32
	peakFloor         float32 // the share of the largest amplitude under which the least counts as zero
	minCos            float32 // of a turn
	turnScale         [3]float32
}

// tables are those constants inside a CPU kernel. Tables in amplitudes.cuh is the same for CUDA.
type tables struct {
	tableSizes
	coefficients []float32    // (z, y, x, channels)
	stopMap      []float32    // (z, y, x)
	terms        []int32      // (count): the channel of each row of harmonics
	harmonics    []float32    // (count, width/folds), packed for simd.Product
	axes         []float32    // (3, width): x, y and z of each vertex; a repeat has zeros, which are in no cone
	moves        [][3]float32 // (width): a step along each, in voxels (z, y, x)
	neighbours   []int32      // those of column v are from neighbours[v] to neighbours[v+1], in this same table
}

func makeTables(f *Field, o Options) (tableSizes, []*tensor.Dense) {
	sphere := o.Sphere
	c := sphere.columns()
	terms, kinds := c.terms(f.basis, f.order)
	s := tableSizes{
		shape: f.shape, count: len(terms), channels: channelsFor(f.order), width: len(c.vertex), folds: c.folds, kinds: kinds,
		stopGrid: f.stopGrid, threshold: float32(o.Threshold), cutoff: float32(max(o.Cutoff, 0)), peakFloor: floorShare,
		minCos: float32(math.Cos(o.MaxAngleDeg * math.Pi / 180)), turnScale: f.turnScale(),
	}
	if f.series != nil {
		s.peakFloor = 0
	}
	var rows []float32
	for _, v := range c.first {
		values := f.basis.At(f.order, array(v))
		for _, k := range terms {
			rows = append(rows, float32(values[k]))
		}
	}
	harmonics := memory.Zeros[float32](len(rows))
	simd.PackTransposed(harmonics, rows, s.count, len(c.first), s.count)

	axes, moves, neighbours := memory.Zeros[float32](3*s.width), make([]float32, 3*s.width), make([]int32, s.width+1)
	for column, vertex := range c.vertex {
		neighbours[column] = int32(len(neighbours))
		if vertex < 0 {
			continue
		}
		v := array(sphere.vertices[vertex])
		for axis, perMM := range f.voxelsPerMM(v) {
			axes[axis*s.width+column], moves[3*column+axis] = float32(v[axis]), float32(o.StepMM*perMM)
		}
		for _, other := range sphere.neighbours[vertex] {
			neighbours = append(neighbours, int32(slices.Index(c.vertex, other)))
		}
	}
	neighbours[s.width] = int32(len(neighbours))
	return s, []*tensor.Dense{
		vector(f.coefficients), vector(f.stop), vector(terms), vector(harmonics), vector(axes), vector(moves), vector(neighbours),
	}
}

func vector[T any](data []T) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(data)), tensor.WithBacking(data))
}

// voxelsPerMM returns how far a millimetre along a direction of the field's frame moves a point.
func (f *Field) voxelsPerMM(v [3]float64) volume.Point {
	if f.frame != WorldFrame {
		mm := f.affine.SpacingMM()
		if f.frame == FSLFrame && isRightHanded(f.affine) {
			v[0] = -v[0]
		}
		return volume.Point{v[2] / mm[0], v[1] / mm[1], v[0] / mm[2]}
	}
	linear := f.affine
	linear[0][3], linear[1][3], linear[2][3] = 0, 0, 0
	return linear.ToVoxel(v)
}

func isRightHanded(a volume.Affine) bool {
	column := func(k int) r3.Vec { return r3.Vec{X: a[0][k], Y: a[1][k], Z: a[2][k]} }
	return r3.Dot(r3.Cross(column(0), column(1)), column(2)) > 0
}

// turnScale returns what multiplies the first heading of a backward half, before it is normalised. DIPY takes that
// heading from the first forward step in voxel indices, which bends it where voxels are not cubes.
func (f *Field) turnScale() [3]float32 {
	if f.frame == WorldFrame {
		return [3]float32{1, 1, 1}
	}
	mm := f.affine.SpacingMM()
	return [3]float32{1, float32(mm[2] / mm[1]), float32(mm[2] / mm[0])}
}

// bind reads the tables from the front of a kernel's inputs, and returns the rest.
func (s tableSizes) bind(in []graph.Buffer) (*tables, []graph.Buffer) {
	floats, ints := graph.Data[float32], graph.Data[int32]
	return &tables{s, floats(in[0]), floats(in[1]), ints(in[2]), floats(in[3]), floats(in[4]), graph.Data[[3]float32](in[5]), ints(in[6])}, in[7:]
}

// launch starts a block of one warp for each row. The kernel gets the address of a Tables, and then params.
func (s tableSizes) launch(args graph.CUDAArgs, ptx, entry string, rows, sharedBytes int, params func(in []graph.CUDABuffer) []any) []graph.Launch {
	const warpThreads = 32
	in := args.In
	stop := s.stopGrid
	slots := graph.Slots(
		in[0], in[1], in[2], in[3], in[4], in[5], in[6], s.shape[0], s.shape[1], s.shape[2], s.count, s.channels, s.width, s.folds,
		s.kinds[1], s.kinds[2], s.kinds[3], stop.shape[0], stop.shape[1], stop.shape[2], stop.isOwn,
	)
	numbers := slices.Concat(stop.toVoxel[0][:], stop.toVoxel[1][:], stop.toVoxel[2][:], s.turnScale[:], []float32{s.threshold, s.cutoff, s.peakFloor, s.minCos, 0})
	tables := args.Table(append(slots, memory.As[uint64](numbers)...))
	return []graph.Launch{{
		PTX: ptx, Entry: entry, Grid: [3]int{rows}, Block: [3]int{warpThreads},
		SharedBytes: sharedBytes, Params: graph.Slots(append([]any{tables}, params(in[7:])...)...),
	}}
}

// amplitudesBytes is the shared memory of an Amplitudes.
func (s tableSizes) amplitudesBytes() int { return 4*s.count + (4+4+2)*s.width }

func (t *tables) axis(v int) [3]float32 {
	return [3]float32{t.axes[v], t.axes[t.width+v], t.axes[2*t.width+v]}
}

// dot32 rounds each product, as CUDA does here.
func dot32(a, b [3]float32) float32 {
	return float32(a[0]*b[0]) + float32(a[1]*b[1]) + float32(a[2]*b[2])
}

package pathfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clew/clew/volume"
)

// A grid is the reference scan that .trk and .trx files record.
type grid struct {
	dims   [3]int // (x, y, z)
	affine volume.Affine
}

// defaultGrid reaches 2 m from the origin each way, since DIPY refuses points outside a file's grid.
var defaultGrid = grid{[3]int{256, 256, 256}, volume.Affine{{16, 0, 0, -2040}, {0, 16, 0, -2040}, {0, 0, 16, -2040}, {0, 0, 0, 1}}}

func (g grid) check() error {
	if slices.Min(g.dims[:]) < 1 || slices.Max(g.dims[:]) > math.MaxInt16 {
		return fmt.Errorf("the reference grid is %v voxels; each side must be from 1 to %d", g.dims, math.MaxInt16)
	}
	if _, ok := rotationOf(g.affine); !ok {
		return fmt.Errorf("the reference grid's affine %v is singular or not finite", g.affine)
	}
	return nil
}

// upright returns a grid along the world's axes that covers g.
func (g grid) upright() grid {
	spacing := g.affine.SpacingMM()
	u := grid{affine: volume.Identity()}
	for i, row := range g.affine[:3] {
		centre, extent := row[3], 0.0
		for j, n := range g.dims {
			centre += row[j] * float64(n-1) / 2
			extent += math.Abs(row[j]) * float64(n)
		}
		stepMM := max(slices.Min(spacing[:]), extent/(math.MaxInt16-1))
		u.dims[i] = int(math.Ceil(extent / stepMM))
		u.affine[i][i], u.affine[i][3] = stepMM, centre-stepMM*float64(u.dims[i]-1)/2
	}
	return u
}

// A rotation is the orthogonal matrix nearest to an affine's unit axes. It may mirror.
type rotation [3][3]float64

func rotationOf(a volume.Affine) (r rotation, ok bool) {
	axes := mat.NewDense(3, 3, nil)
	for j := range 3 {
		length := math.Sqrt(a[0][j]*a[0][j] + a[1][j]*a[1][j] + a[2][j]*a[2][j])
		if length < 1/maxCoordinateMM || !plausible(length) || !plausible(a[j][3]) {
			return r, false
		}
		axes.SetCol(j, []float64{a[0][j] / length, a[1][j] / length, a[2][j] / length})
	}
	var svd mat.SVD
	if !svd.Factorize(axes, mat.SVDFull) || svd.Cond() > 1e6 {
		return r, false
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	axes.Mul(&u, v.T())
	for i := range r {
		mat.Row(r[i][:], i, axes)
	}
	return r, true
}

// axisLetters holds the two directions of each world axis, the positive one first.
const axisLetters = "RLAPSI"

// axisCodes names the direction that each voxel axis runs in, such as LPS. Axes choose in turn, and nibabel lets
// the best aligned choose first, while its older versions go from x to z. The codes are sure if both orders agree
// and no choice was a near tie.
func (r rotation) axisCodes() (codes [3]byte, sure bool) {
	alignment := func(j int) float64 { return max(math.Abs(r[0][j]), math.Abs(r[1][j]), math.Abs(r[2][j])) }
	order := []int{0, 1, 2}
	inTurn, clearInTurn := r.chooseAxes(order)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(alignment(b), alignment(a)) })
	codes, sure = r.chooseAxes(order)
	return codes, sure && clearInTurn && codes == inTurn
}

func (r rotation) chooseAxes(order []int) (codes [3]byte, noTie bool) {
	free := []int{0, 1, 2}
	noTie = true
	for _, j := range order {
		slices.Sort(free)
		slices.SortStableFunc(free, func(a, b int) int { return cmp.Compare(math.Abs(r[b][j]), math.Abs(r[a][j])) })
		if len(free) > 1 && math.Abs(r[free[0]][j])-math.Abs(r[free[1]][j]) < 1e-4 {
			noTie = false
		}
		if codes[j] = axisLetters[2*free[0]]; r[free[0]][j] < 0 {
			codes[j] = axisLetters[2*free[0]+1]
		}
		free = free[1:]
	}
	return codes, noTie
}

// flip converts between RAS and LPS. Subtracting from zero keeps a zero from turning into -0.
func flip(p volume.World) volume.World { return volume.World{0 - p[0], 0 - p[1], p[2]} }

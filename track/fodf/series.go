package fodf

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume"
)

// A Model turns the signal of one shell into an ODF.
type Model string

// The models.
const (
	CSA  Model = "csa"  // Aganj and others, 2010
	OPDT Model = "opdt" // Tristán-Vega and others, 2009
)

// Models returns every model.
func Models() Choices {
	return Choices{{string(CSA), "constant solid angle"}, {string(OPDT), "orientation probability density transform"}}
}

// Validate returns an error unless m is one of Models.
func (m Model) Validate() error { return Models().check("model", string(m)) }

// SeriesOptions are the settings of [NewSeries]. The zero value is valid.
type SeriesOptions struct {
	Model Model // empty means CSA
	// Order is that of the harmonics. Zero means 6, or less if there are too few directions for that.
	Order int
	// Frame is that of the gradients. If it is empty, the data choose between VoxelFrame and FSLFrame.
	Frame Frame
}

const (
	mostDirections = 1024
	smoothing      = 0.006 // of the Laplace-Beltrami penalty, as in DIPY
)

// A series says how a row of signals becomes coefficients. The row has the weighted volumes, and then the mean of the others.
type series struct {
	seriesSizes
	// The table has three matrices, each with a row for an input:
	//
	//	(directions, count)          the signal's harmonics
	//	(count, directions)          and the fit that they give
	//	(2·directions, channels)     the ODF's coefficients, from the model's terms
	//
	// Then come the leverage's correction of each residual (directions), and the coefficients that are constant (channels).
	table *tensor.Dense
}

type seriesSizes struct {
	directions, stride int // the second is the length of a row
	isOPDT             bool
}

// NewSeries copies a diffusion series of one shell, with a gradient for each volume, and a stopping map, for the getter Bootstrap.
// With nil for the gradients, it takes those in the header of an MRtrix image.
func NewSeries(dwi, stop *volume.Volume, gradients []Gradient, o SeriesOptions) (*Field, error) {
	if err := cmp.Or(cmp.Or(o.Model, CSA).Validate(), cmp.Or(o.Frame, VoxelFrame).Validate()); err != nil {
		return nil, err
	}
	count, err := countVolumes(dwi)
	origin := Given
	if err == nil && gradients == nil {
		if gradients, err = gradientsIn(dwi); o.Frame == "" {
			o.Frame, origin = WorldFrame, FromHeader
		}
	}
	if err == nil && count != len(gradients) {
		err = fmt.Errorf("it has %d volumes, and there are %d gradients", count, len(gradients))
	}
	unweighted, weighted, directions, shellErr := shellOf(gradients)
	if err := cmp.Or(err, shellErr); err != nil {
		return nil, fmt.Errorf("the series: %w", err)
	}
	order := o.Order
	for candidate := 6; order == 0; candidate -= 2 {
		if 4*coefficientsOf(candidate) <= 3*len(weighted) || candidate == 2 { // which leaves enough residuals to resample
			order = candidate
		}
	}
	s, err := newSeries(directions, order, o.Model == OPDT)
	if err != nil {
		return nil, fmt.Errorf("the series: %w", err)
	}
	voxels := dwi.Shape.Len()
	f, err := newField(dwi, stop, order, s.stride, func(rows []float32, lo, hi int) {
		for k, image := range weighted {
			for i, x := range dwi.Data[image*voxels:][lo:hi] {
				rows[i*s.stride+k] = x
			}
		}
		for _, image := range unweighted {
			for i, x := range dwi.Data[image*voxels:][lo:hi] {
				rows[i*s.stride+s.directions] += float32(x / float32(len(unweighted)))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	f.series, f.reading, f.origin = s, reading{Descoteaux07Legacy, o.Frame}, origin

	model, channels := s.bind(s.table.Float32s(), coefficientsOf(order), channelsFor(order)), channelsFor(order)
	coefficients, scratch := make([]float32, channels), make([]float32, model.scratchLen())
	survey := f.survey(func(voxel int) []float32 {
		model.fit(coefficients, scratch, f.coefficients[voxel*s.stride:][:s.stride], nil)
		return coefficients
	})
	readings := []reading{{f.basis, VoxelFrame}, {f.basis, FSLFrame}, {f.basis, WorldFrame}}
	if o.Frame == "" {
		f.origin = FromData
		if f.reading, err = survey.choose(readings[:2]); err != nil {
			return nil, fmt.Errorf("%w whether the gradients are in the %s or the %s frame", ErrAmbiguous, VoxelFrame, FSLFrame)
		}
	}
	f.warnIfContradicted(survey, readings)
	return f, nil
}

func newSeries(directions [][3]float64, order int, isOPDT bool) (*series, error) {
	n, count := len(directions), coefficientsOf(order)
	switch {
	case order < 2 || order%2 != 0 || order > maxOrder:
		return nil, fmt.Errorf("the order is %d: it must be even, and at least 2", order)
	case n <= count || n > mostDirections:
		return nil, fmt.Errorf("it has %d directions, and order %d needs from %d to %d", n, order, count+1, mostDirections)
	}
	harmonics, penalised, degrees := mat.NewDense(n, count, nil), mat.NewDense(n+count, count, nil), make([]float64, count)
	for i, along := range directions {
		harmonics.SetRow(i, Descoteaux07Legacy.At(order, along))
	}
	penalised.Copy(harmonics)
	for k, l := 0, 0; k < count; k++ {
		if k == coefficientsOf(l) {
			l += 2
		}
		degrees[k] = float64(l)
		penalised.Set(n+k, k, math.Sqrt(smoothing)*float64(l*(l+1)))
	}
	var plain, smooth, hat mat.Dense
	const worstCondition = 1e4
	if mat.Cond(harmonics, 2) > worstCondition || plain.Solve(harmonics, identity(n, n)) != nil || smooth.Solve(penalised, identity(n+count, n)) != nil {
		return nil, fmt.Errorf("its directions do not cover the sphere well enough for order %d", order)
	}
	hat.Mul(harmonics, &plain)

	var table []float32
	add := func(rows, columns int, at func(i, j int) float64) {
		for i := range rows * columns {
			table = append(table, float32(at(i/columns, i%columns)))
		}
	}
	add(n, count, plain.T().At)
	add(count, n, harmonics.T().At)
	add(2*n, channelsFor(order), func(i, k int) float64 {
		if k >= count {
			return 0
		}
		// The Funk-Radon transform and the Laplacian multiply each degree by a number.
		l := degrees[k]
		transformed, laplacian := legendreAtZero(int(l))*smooth.At(k, i%n), -l*(l+1)
		switch {
		case isOPDT && i < n:
			return 4 * transformed
		case isOPDT:
			return -laplacian * transformed
		case i < n:
			return laplacian * transformed / (8 * math.Pi)
		}
		return 0
	})
	add(1, n, func(_, i int) float64 { return 1 / math.Sqrt(max(1-hat.At(i, i), 1e-6)) })
	add(1, channelsFor(order), func(_, k int) float64 {
		if k > 0 || isOPDT {
			return 0
		}
		return 1 / math.Sqrt(4*math.Pi)
	})
	aligned := memory.Zeros[float32](len(table))
	copy(aligned, table)
	return &series{seriesSizes{n, roundUp(n+1, simd.BlendStep), isOPDT}, vector(aligned)}, nil
}

func identity(rows, columns int) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	for i := range columns {
		m.Set(i, i, 1)
	}
	return m
}

func legendreAtZero(l int) float64 {
	p := 1.0
	for k := 2; k <= l; k += 2 {
		p *= -float64(k-1) / float64(k)
	}
	return p
}

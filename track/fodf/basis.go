package fodf

import (
	"fmt"
	"math"
	"slices"
)

// A Basis is a convention for real spherical harmonics of even order, by its name in DIPY. Coefficients are
// ordered by l = 0, 2, 4 and so on, and then by m from -l to l.
type Basis string

// The bases.
const (
	Descoteaux07Legacy Basis = "descoteaux07_legacy" // DIPY's default
	Descoteaux07       Basis = "descoteaux07"
	Tournier07         Basis = "tournier07"        // MRtrix3's
	Tournier07Legacy   Basis = "tournier07_legacy" // MRtrix 0.2's
)

type basisEntry struct {
	name   Basis
	writer string
	frame  Frame
	// pair returns the harmonics with m = -a and m = a > 0, given the real and imaginary parts of the complex one.
	pair func(a int, c, s float64) (negative, positive float64)
}

var basisTable = []basisEntry{
	{Descoteaux07Legacy, "DIPY's default", VoxelFrame, func(_ int, c, s float64) (float64, float64) { return math.Sqrt2 * c, math.Sqrt2 * s }},
	{Descoteaux07, "DIPY's with legacy=False", VoxelFrame, func(a int, c, s float64) (float64, float64) {
		return float64(1-a%2*2) * math.Sqrt2 * c, math.Sqrt2 * s
	}},
	{Tournier07, "MRtrix3's", WorldFrame, func(_ int, c, s float64) (float64, float64) { return math.Sqrt2 * s, math.Sqrt2 * c }},
	{Tournier07Legacy, "MRtrix 0.2's", WorldFrame, func(_ int, c, s float64) (float64, float64) { return s, c }},
}

// entry returns the basis's row of the table. One that has none, which Validate refuses, gets the first.
func (b Basis) entry() basisEntry {
	return basisTable[max(slices.IndexFunc(basisTable, func(e basisEntry) bool { return e.name == b }), 0)]
}

// Bases returns every basis, with the program that writes it.
func Bases() (all Choices) {
	for _, e := range basisTable {
		all = append(all, Choice{string(e.name), e.writer})
	}
	return all
}

// Validate returns an error unless b is one of Bases.
func (b Basis) Validate() error { return Bases().check("basis", string(b)) }

// Frame returns the frame of the program that usually writes the basis.
func (b Basis) Frame() Frame { return b.entry().frame }

// A Frame names the axes along which a field's directions, and a sphere's vertices, are given.
type Frame string

// The frames.
const (
	VoxelFrame Frame = "voxel" // the voxel axes, scaled to millimetres, as in DIPY
	WorldFrame Frame = "world" // the RAS axes, as in MRtrix
	FSLFrame   Frame = "fsl"   // VoxelFrame, with x reversed if those axes are right-handed, as in FSL's b-vectors
)

// Frames returns every frame, with the program that uses it.
func Frames() Choices {
	return Choices{{string(VoxelFrame), "DIPY's"}, {string(WorldFrame), "MRtrix's"}, {string(FSLFrame), "that of FSL's b-vectors"}}
}

// Validate returns an error unless f is one of Frames.
func (f Frame) Validate() error { return Frames().check("frame", string(f)) }

func coefficientsOf(order int) int { return (order + 1) * (order + 2) / 2 }

// orderOf returns the even order that has the given number of coefficients.
func orderOf(coefficients int) (int, error) {
	order := 0
	for coefficientsOf(order) < coefficients {
		order += 2
	}
	if coefficientsOf(order) != coefficients {
		return 0, fmt.Errorf("it has %d volumes, which fits no even order of spherical harmonics: order %d has %d and order %d has %d",
			coefficients, order-2, coefficientsOf(order-2), order, coefficientsOf(order))
	}
	return order, nil
}

// At returns the value of each harmonic, up to an even order, at the unit vector (x, y, z).
func (b Basis) At(order int, v [3]float64) []float64 {
	values, pair := make([]float64, coefficientsOf(max(order, 0))), b.entry().pair
	// The Legendre functions are normalised as they go, so no factorial overflows. Their factor of sinᵃθ is in
	// (x+iy)ᵃ, so the poles are no special case. Each float64() forbids a fused multiply-add, which only some
	// processors would use.
	diagonal, cos, sin := math.Sqrt(1/(4*math.Pi)), 1.0, 0.0
	for a := 0; a <= order; a++ {
		before, legendre := 0.0, diagonal
		for l := a; l <= order; l++ {
			if centre := l * (l + 1) / 2; l%2 == 0 && a == 0 {
				values[centre] = legendre * cos
			} else if l%2 == 0 {
				values[centre-a], values[centre+a] = pair(a, legendre*cos, legendre*sin)
			}
			rise := func(l int) float64 { return math.Sqrt(float64(l*l-a*a) / float64(4*l*l-1)) }
			before, legendre = legendre, (float64(v[2]*legendre)-float64(rise(l)*before))/rise(l+1)
		}
		diagonal *= -math.Sqrt(float64(2*a+3) / float64(2*a+2))
		cos, sin = float64(cos*v[0])-float64(sin*v[1]), float64(sin*v[0])+float64(cos*v[1])
	}
	return values
}

package pathfile

import "github.com/clew/clew/volume"

// An Option adjusts reading or writing.
type Option func(*settings)

type settings struct {
	grid  grid
	warn  func(message string)
	radii []float64
	notes map[string]string
}

func newSettings(options []Option) settings {
	s := settings{grid: defaultGrid}
	for _, option := range options {
		option(&s)
	}
	return s
}

// WithGrid names the scan that written paths belong to. The .trk and .trx formats record it, for viewers and for
// DIPY, which compares it with the scan. The points' world positions do not depend on it.
func WithGrid(shape volume.Shape, affine volume.Affine) Option {
	return func(s *settings) { s.grid = grid{[3]int{shape[2], shape[1], shape[0]}, affine} }
}

// WithRadii gives a radius in millimetres for each point written, of all paths in turn. The .vtk and .vtp formats hold them as the
// point data Radius, and the others drop them.
func WithRadii(radiiMM []float64) Option {
	return func(s *settings) { s.radii = radiiMM }
}

// WithSettings records how the paths were made in the header of a .tck file, where tckinfo shows it. A value with several lines
// repeats its key. The other formats drop them.
func WithSettings(values map[string]string) Option {
	return func(s *settings) { s.notes = values }
}

// WithWarnings has a reader call warn with what it had to assume, such as the frame of a file that names none.
// Show the messages to the user: a wrong assumption misplaces the paths.
func WithWarnings(warn func(message string)) Option {
	return func(s *settings) { s.warn = warn }
}

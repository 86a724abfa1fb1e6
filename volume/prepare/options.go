package prepare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
)

// Options apply to every subject. The zero value picks everything from the data.
type Options struct {
	// Label picks the tube from a label map, by number or by a name in the file's label table. In a subject
	// folder it may also name the mask's file, and is small_bowel if empty. It may be empty for a mask of one structure.
	Label string
	// Series picks the scan from a DICOM folder that holds several, as [volume.Reader] does.
	Series string
	// SpacingMM is the side of the cases' voxels. Zero picks it from the tube's radius and its finest detail.
	SpacingMM float64
	// Wall is the wall map's filter. Empty, or "auto", picks the one that best marks the mask's boundary.
	Wall volume.WallFilter
	// Like, if not nil, is a preparation to repeat, such as a policy's, in place of picking one. SpacingMM and Wall
	// must then be left to it.
	Like *volume.Preparation
	// Together picks one spacing, window and wall map for all the subjects, as training one policy on them needs.
	// Without it, a subject's case does not depend on the others.
	Together bool
	// KeepGoing lists a subject that fails in Report.Failures, and prepares the others as if it had not been given.
	// If all fail, the report has no cases. Without it, the first failure is the error.
	KeepGoing bool
	// Progress, if not nil, is told how many of the job's stages are done.
	Progress func(done, total int)
}

const autoWall = "auto"

// WallNames returns what Options.Wall may be: first "auto", and then each filter.
func WallNames() []string {
	names := []string{autoWall}
	for _, name := range wallmap.Filters {
		names = append(names, string(name))
	}
	return names
}

// Validate returns an error if a setting is out of range.
func (o Options) Validate() error {
	if !(o.SpacingMM >= 0) || math.IsInf(o.SpacingMM, 1) {
		return fmt.Errorf("spacing %v is not a positive number of millimetres", o.SpacingMM)
	}
	if !slices.Contains(wallmap.Filters, o.filters()[0]) {
		return fmt.Errorf("wall %q is not one of %s", o.Wall, strings.Join(WallNames(), ", "))
	}
	switch {
	case o.Like == nil:
		return nil
	case o.SpacingMM != 0 || cmp.Or(o.Wall, autoWall) != autoWall:
		return errors.New("like fixes the spacing and the wall map, so give neither with it")
	}
	return checkComplete(*o.Like)
}

func (o Options) filters() []volume.WallFilter {
	if o.Like != nil && slices.Contains(wallmap.Filters, o.Like.WallFilter) {
		return []volume.WallFilter{o.Like.WallFilter}
	}
	if cmp.Or(o.Wall, autoWall) == autoWall {
		return wallmap.Filters
	}
	return []volume.WallFilter{o.Wall}
}

// checkComplete returns an error unless p says all that is needed to repeat it.
func checkComplete(p volume.Preparation) error {
	rises := func(r [2]float64) bool { return r[0] < r[1] && !math.IsInf(r[1]-r[0], 0) }
	var fault string
	switch {
	case !rises([2]float64{0, p.SpacingMM}):
		fault = fmt.Sprintf("its spacing is %v mm", p.SpacingMM)
	case !rises(p.Window):
		fault = fmt.Sprintf("its window is %v", p.Window)
	case !slices.Contains(wallmap.Filters, p.WallFilter):
		fault = fmt.Sprintf("its wall filter is %q", p.WallFilter)
	case !rises(p.WallRange):
		fault = fmt.Sprintf("its wall range is %v", p.WallRange)
	default:
		return nil
	}
	return fmt.Errorf("the preparation cannot be repeated: %s; take it from a case that Clew prepared, or a policy trained on such cases", fault)
}

package prepare

import (
	"math"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

// wholeShare stands for 1 in a cover.
const wholeShare = 254

// A cover is how much of each voxel of a box the tube fills.
type cover struct {
	box    *mask.Mask
	shares []uint8
}

// detail returns what measuring needs of a scan and its tube, with room around that for a straightened view.
func (g grid) detail(scan *volume.Volume, l *lumen, radiusMM float64) *volume.Detail {
	const marginRadii, leastMarginMM = 2, 15
	margin := int(math.Ceil(max(marginRadii*radiusMM, leastMarginMM) / g.affine.SpacingMM()[0]))
	part, origin := g.part(l.Origin, l.Voxel(len(l.Inside)-1), margin)
	d := &volume.Detail{Origin: origin, Shape: part.shape, Share: make([]float32, part.shape.Len())}
	d.Scan = filter.Resample(scan.Data, scan.Shape, part.shape, part.origin, part.step)
	for i, share := range l.cover.shares {
		v := l.cover.box.Voxel(i)
		switch at := d.Index(v); {
		case at < 0:
		case l.Has(v):
			d.Share[at] = float32(max(share, 1)) / wholeShare
		case share <= wholeShare/2: // any other is of a piece that resampling broke off
			d.Share[at] = float32(share) / wholeShare
		}
	}
	return d
}

package prepare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/volume"
)

// TotalSegmentator's names.
const smallBowel, duodenum, colon = "small_bowel", "duodenum", "colon"

const (
	// widestGapMM is how far apart the masks of organs that join may lie.
	widestGapMM = 15
	// A contact is the bowel that lies within contactMM, or a voxel if that is more, beyond the narrowest gap.
	contactMM = 4
	// Smaller contacts than crumbVox are the ragged rim of a larger one.
	crumbVox = 10
	// A contact that spans more than alongside of the bowel's length, and than junctionRadii, is no junction.
	alongside, junctionRadii = 1.0 / 3, 6
	// A contact with the duodenum under this share of the largest is a passing loop. The colon gets no such rule,
	// since loops lie against it more broadly than the ileum enters it.
	grazing = 0.25
)

// A neighbour is an organ that joins the small bowel at one end.
type neighbour struct {
	name string
	// load returns its mask, or why there is none. A mask file is read only if its end is wanted.
	load func() (structure, error)
}

// findNeighbours returns the duodenum and the colon: from the bowel's label map if that names them, and otherwise
// from the files beside its mask, whose paths are given.
func findNeighbours(paths [2]string, seg *volume.Volume) *[2]neighbour {
	var found [2]neighbour
	for i, name := range []string{duodenum, colon} {
		var organ structure
		var err error
		if number, ok := numberNamed(seg.Labels, name); ok {
			labels := seg.Segment(number)
			organ.affine = labels.Affine
			if organ.Mask = gatherRange(labels, float32(number)-labelSlack, float32(number)+labelSlack); organ.Mask == nil {
				err = fmt.Errorf("the label %s is empty", name)
			}
		} else if path := paths[i]; path != "" {
			found[i] = neighbour{name, func() (structure, error) { return readOrgan(name, path) }}
			continue
		} else {
			err = fmt.Errorf("there is no mask of the %s", name)
		}
		found[i] = neighbour{name, func() (structure, error) { return organ, err }}
	}
	return &found
}

func readOrgan(name, path string) (structure, error) {
	v, err := readScalars(path)
	if err != nil {
		return structure{}, fmt.Errorf("the %s cannot be used: %w", name, err)
	}
	voxels, _, err := selectLabel(v, "")
	if err != nil {
		return structure{}, fmt.Errorf("the %s cannot be used: %s: %w", name, path, err)
	}
	return structure{voxels, v.Affine}, nil
}

// junction returns where the bowel joins the organ, and in how many places the two touch. Other loops touch it too,
// but the junction is an end of the bowel: so it is the contact farthest along from the other end, or if that is
// not known, from either extreme of the mask. The error says why there is no telling.
func (n neighbour) junction(bowel structure, depthMM []float32, other *volume.World) (at volume.World, places int, err error) {
	organ, err := n.load()
	if err != nil {
		return at, 0, err
	}
	contacts := findContacts(bowel, organ)
	if len(contacts) == 0 {
		return at, 0, fmt.Errorf("the %s is over %d mm from the kept piece", n.name, widestGapMM)
	}
	largest := len(slices.MaxFunc(contacts, func(a, b []int) int { return len(a) - len(b) }))
	contacts = slices.DeleteFunc(contacts, func(c []int) bool { return len(c) < min(crumbVox, largest) })
	places = len(contacts)
	if n.name == duodenum {
		contacts = slices.DeleteFunc(contacts, func(c []int) bool { return float64(len(c)) < grazing*float64(largest) })
	}

	var contact []int
	var along []float32 // from the origin that the contact is farthest from
	farthestMM := float32(-1)
	for _, geodesic := range marchesAlong(bowel, depthMM, other) {
		for _, c := range contacts {
			for _, i := range c {
				if geodesic[i] > farthestMM {
					contact, along, farthestMM = c, geodesic, geodesic[i]
				}
			}
		}
	}
	spanMM := farthestMM - along[slices.MinFunc(contact, func(a, b int) int { return cmp.Compare(along[a], along[b]) })]
	lengthMM, radiusMM := slices.Max(along), slices.Max(depthMM)
	switch {
	case spanMM > alongside*lengthMM && spanMM > junctionRadii*radiusMM:
		return at, places, fmt.Errorf("the %s lies along %.0f of the kept piece's %.0f mm", n.name, spanMM, lengthMM)
	case other != nil && farthestMM < lengthMM/2:
		return at, places, fmt.Errorf("the %s touches the kept piece only in the half nearer to its other end", n.name)
	}
	// The bowel may run beside the organ for a while before it joins, so only the contact's far end counts.
	contact = slices.DeleteFunc(contact, func(i int) bool { return along[i] < farthestMM-2*radiusMM })
	return bowel.world(middleOf(bowel, depthMM, contact)), places, nil
}

// marchesAlong returns the geodesic from a point, or if that is nil, one from each extreme of the bowel.
func marchesAlong(bowel structure, depthMM []float32, from *volume.World) [][]float32 {
	march := func(source int) []float32 { return bowel.Geodesic(source, bowel.affine.SpacingMM()) }
	if from != nil {
		return [][]float32{march(bowel.index(*from))}
	}
	first := march(mask.Greatest(march(mask.Greatest(depthMM))))
	return [][]float32{first, march(mask.Greatest(first))}
}

// findContacts returns the separate patches of the bowel that lie next to the organ, as positions in its mask.
func findContacts(bowel, organ structure) [][]int {
	spacing := bowel.affine.SpacingMM()
	layerMM := max(contactMM, slices.Max(spacing[:]))
	lo, hi := bowel.Origin, bowel.Voxel(len(bowel.Inside)-1)
	for axis, step := range spacing {
		// The cap keeps the box in proportion to the bowel's when voxels are tiny.
		reach := int(min(math.Ceil(widestGapMM/step), 32))
		lo[axis], hi[axis] = lo[axis]-reach, hi[axis]+reach
	}
	around, toOrgan := mask.New(lo, hi), between(bowel.affine, organ.affine)
	parallel.Ranges(len(around.Inside), func(first, last int) {
		for i := first; i < last; i++ {
			around.Inside[i] = !organ.Has(toOrgan(around.Voxel(i)).Voxel())
		}
	})
	gapMM := mask.DistanceTransform(around.Inside, around.Shape, spacing)
	gapAt := func(i int) float64 { return float64(gapMM[around.Index(bowel.Voxel(i))]) }

	narrowest := math.Inf(1)
	for i, set := range bowel.Inside {
		if set {
			narrowest = min(narrowest, gapAt(i))
		}
	}
	if narrowest > widestGapMM {
		return nil
	}
	near := &mask.Mask{Origin: bowel.Origin, Shape: bowel.Shape, Inside: make([]bool, len(bowel.Inside))}
	for i, set := range bowel.Inside {
		near.Inside[i] = set && gapAt(i) <= narrowest+layerMM+1e-3 // rounding must not decide a whole layer
	}
	labels, sizes := near.Pieces()
	contacts := make([][]int, len(sizes))
	for i, label := range labels {
		if label > 0 {
			contacts[label-1] = append(contacts[label-1], i)
		}
	}
	return contacts
}

// middleOf returns the voxel of a contact that is nearest its centroid, of those that lie well inside the lumen.
func middleOf(bowel structure, depthMM []float32, contact []int) (middle int) {
	var sum r3.Vec
	var deepest float32
	for _, i := range contact {
		sum, deepest = r3.Add(sum, curve.Vec(bowel.world(i))), max(deepest, depthMM[i])
	}
	centroid, least := r3.Scale(1/float64(len(contact)), sum), math.Inf(1)
	for _, i := range contact {
		if d := r3.Norm(r3.Sub(curve.Vec(bowel.world(i)), centroid)); depthMM[i] >= onAxis*deepest && d < least {
			middle, least = i, d
		}
	}
	return middle
}

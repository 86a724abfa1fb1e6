package cli

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// originOf returns what tells a subject's scan and tube from others.
func originOf(s prepare.Subject, o prepare.Options) (origin output.Subject, err error) {
	found, err := s.Files(o)
	if err != nil {
		return origin, err
	}
	if origin.Scan, err = digestOfVolume(found.Scan, o.Series); err != nil {
		return origin, err
	}
	if origin.Mask, err = digestOfVolume(found.Mask, ""); err != nil {
		return origin, err
	}
	// The place is keyed by a digest that no stamp holds, so that only the scan's owner could try names against it.
	place, _ := filepath.Abs(cmp.Or(s.Dir, found.Mask))
	origin.Scan, origin.MaskPlace = digest.Of(origin.Scan), digest.Of(origin.Scan, place)
	// No label in a subject's folder is the small bowel, however that is spelled.
	if origin.Label = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(o.Label)); origin.Label == "small_bowel" {
		origin.Label = ""
	}
	return origin, nil
}

func digestOfVolume(path, series string) (string, error) {
	files, err := volume.Reader{Series: series}.Files(context.Background(), path)
	if err != nil {
		return "", err
	}
	return digest.Files(files...)
}

// otherThan names what an earlier case was made from, if that is not the subject. A mask that has been corrected in its
// place is the same input, and so is one that has moved unchanged.
func (t *caseTarget) otherThan(now, was output.Subject) string {
	switch {
	case now.Scan != was.Scan:
		return "another scan"
	case now.Label != was.Label:
		return "another label"
	case now.Mask != was.Mask && now.MaskPlace != was.MaskPlace:
		return "another mask"
	}
	return ""
}

// A kinship is how a case, by its arrays alone, stands to a new one.
type kinship int

const (
	unrelated kinship = iota
	partOfIt          // one mask holds most of the other
	sameTubeOtherEnds
	sameCase
)

// kinOf compares the case in a file with c. An end that c was given is meant to differ.
func kinOf(file string, c *volume.Case, startGiven, endGiven bool) kinship {
	const (
		leastOverlap = 0.7
		endsApartVox = 4 // about a radius
	)
	old, err := volume.ReadCase(file)
	if err != nil {
		return unrelated
	}
	switch a, b := shareInside(old, c), shareInside(c, old); {
	case max(a, b) < leastOverlap:
		return unrelated
	case min(a, b) < leastOverlap:
		return partOfIt
	}
	oldSpacing, spacing := old.Affine.SpacingMM(), c.Affine.SpacingMM()
	moved := func(was, now volume.Voxel) bool {
		a, b := old.Affine.ToWorld(was.Point()), c.Affine.ToWorld(now.Point())
		return math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2]) > endsApartVox*max(slices.Max(oldSpacing[:]), slices.Max(spacing[:]))
	}
	if !startGiven && moved(old.Start, c.Start) || !endGiven && moved(old.End, c.End) || old.Centerline != nil && c.Centerline == nil {
		return sameTubeOtherEnds
	}
	return sameCase
}

// shareInside returns the share of a's mask that lies in b's.
func shareInside(a, b *volume.Case) float64 {
	inside, all := 0, 0
	for i, set := range a.Seg {
		if !set {
			continue
		}
		all++
		if v := b.Affine.ToVoxel(a.Affine.ToWorld(a.Shape.Voxel(i).Point())).Voxel(); b.Shape.Contains(v) && b.Seg[b.Shape.Index(v)] {
			inside++
		}
	}
	return float64(inside) / float64(all)
}

// isFirstFormat reports whether a case is in format version 1, which no command ever stamped. A later one with no stamp
// has been through another program.
func isFirstFormat(file string) bool {
	archive, err := npz.Open(file)
	if err != nil {
		return false
	}
	defer archive.Close()
	_, version, err := archive.Float64("format_version")
	return err == nil && slices.Equal(version, []float64{1})
}

// unlessSameCase is why, but it gives no reason to keep c itself in the first format.
func unlessSameCase(c *volume.Case, why func(string) string) func(string) string {
	return func(file string) string {
		if isFirstFormat(file) && kinOf(file, c, false, false) == sameCase {
			return ""
		}
		return why(file)
	}
}

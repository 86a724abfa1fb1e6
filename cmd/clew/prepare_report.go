package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/clew/clew/volume/prepare"
)

// A prepareResult has a file and a sheet for each of its report's cases.
type prepareResult struct {
	Files  []string `json:"files"`
	Sheets []string `json:"contact_sheets"`
	*prepare.Report
}

var endOrigins = map[string]string{
	"given":      "as given",
	"centerline": "from the centreline",
	"duodenum":   "at the duodenum",
	"colon":      "at the colon",
	"mask":       "a tip of the mask",
}

func (r *prepareResult) print(w io.Writer) {
	if len(r.Cases) == 0 {
		return
	}
	var scores []string
	for _, name := range slices.Sorted(maps.Keys(r.WallScores)) {
		scores = append(scores, fmt.Sprintf("%s %.2f", name, r.WallScores[name]))
	}
	fmt.Fprintf(w, "spacing   %g mm\n", r.SpacingMM)
	fmt.Fprintf(w, "window    %.6g to %.6g\n", r.Window[0], r.Window[1])
	fmt.Fprintf(w, "wall map  %s (scores: %s)\n", r.WallFilter, strings.Join(scores, ", "))
	for i, c := range r.Cases {
		fmt.Fprintf(w, "\nWrote %s and %s\n", r.Files[i], r.Sheets[i])
		fmt.Fprintf(w, "  mask    %s\n", c.Seg)
		if c.Pieces > 1 {
			fmt.Fprintf(w, "  pieces  %d; kept %s, %g ml, and dropped %.3g%%\n", c.Pieces, c.KeptPiece, c.KeptML, 100*(1-c.KeptFraction))
		}
		fmt.Fprintf(w, "  shape   %s (z, y, x)\n", formatSizes(c.Shape[:]))
		fmt.Fprintf(w, "  tube    %.0f mm long, %.1f mm (%.1f voxels) in radius, %d peaks\n", c.LengthMM, c.RadiusMM, c.RadiusMM/r.SpacingMM, c.Peaks)
		if c.CenterlineFile != "" {
			fmt.Fprintf(w, "  truth   %.0f mm of centreline from %s\n", c.CenterlineMM, c.CenterlineFile)
		}
		fmt.Fprintf(w, "  start   %s (%s)\n", formatRAS(c.Start), endOrigins[c.StartFrom])
		fmt.Fprintf(w, "  end     %s (%s)\n", formatRAS(c.End), endOrigins[c.EndFrom])
	}
}

// failure returns an error that lists the subjects that failed, or nil if none did.
func (r *prepareResult) failure() error {
	if len(r.Failures) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("%d of %d subjects failed:", len(r.Failures), len(r.Failures)+len(r.Cases))}
	for _, f := range r.Failures {
		lines = append(lines, f.Error)
	}
	return errors.New(strings.Join(lines, "\n  "))
}

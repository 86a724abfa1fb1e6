package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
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
	for i, c := range r.Cases {
		if i == 0 || c.Preparation != r.Cases[i-1].Preparation {
			var scores []string
			for _, name := range slices.Sorted(maps.Keys(c.WallScores)) {
				scores = append(scores, fmt.Sprintf("%s %.2f", name, c.WallScores[name]))
			}
			fmt.Fprintf(w, "%sspacing   %g mm\n", strings.Repeat("\n", min(i, 1)), c.SpacingMM)
			fmt.Fprintf(w, "window    %.6g to %.6g\n", c.Window[0], c.Window[1])
			fmt.Fprintf(w, "wall map  %s (scores: %s)\n", c.WallFilter, strings.Join(scores, ", "))
		}
		fmt.Fprintf(w, "\nWrote %s and %s\n", r.Files[i], r.Sheets[i])
		fmt.Fprintf(w, "  mask    %s\n", c.Seg)
		if len(c.Repairs) > 0 {
			fmt.Fprintf(w, "  repairs %s\n", formatRepairs(c.Repairs))
		}
		if c.Pieces > 1 {
			fmt.Fprintf(w, "  pieces  %d; kept %s, %g ml, and dropped %.3g%%\n", c.Pieces, c.KeptPiece, c.KeptML, 100*(1-c.KeptFraction))
		}
		fmt.Fprintf(w, "  shape   %s (z, y, x)\n", formatSizes(c.Shape[:]))
		fmt.Fprintf(w, "  tube    %.0f mm long, %.1f mm (%.1f voxels) in radius, %d peaks\n", c.LengthMM, c.RadiusMM, c.RadiusMM/c.SpacingMM, c.Peaks)
		if c.CenterlineFile != "" {
			fmt.Fprintf(w, "  truth   %.0f mm of centreline from %s\n", c.CenterlineMM, c.CenterlineFile)
		}
		fmt.Fprintf(w, "  start   %s (%s)\n", formatRAS(c.Start), endOrigins[c.StartFrom])
		fmt.Fprintf(w, "  end     %s (%s)\n", formatRAS(c.End), endOrigins[c.EndFrom])
	}
	if slices.ContainsFunc(r.Cases, func(c prepare.CaseReport) bool { return c.Preparation != r.Preparation }) {
		fmt.Fprintln(w, "\nEach subject was prepared to suit itself. To train one policy on them, prepare them with --together.")
	}
}

func formatRepairs(repairs []volume.Repair) string {
	var totals []string
	for _, total := range volume.TotalRepairs(repairs) {
		totals = append(totals, total.String())
	}
	return strings.Join(totals, ", ")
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

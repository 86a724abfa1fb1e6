package cli

import (
	"fmt"
	"io"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/report"
	"github.com/clew/clew/volume"
)

// A trackResult is what track prints.
type trackResult struct {
	Out        string       `json:"out,omitempty"`
	DoubtsFile string       `json:"doubts_file,omitempty"`
	Method     track.Method `json:"method"`
	Why        string       `json:"why"`
	report.Episode
	track.Measures
	Stretches []stretch `json:"stretches,omitempty"`
}

func newTrackResult(out string, f track.Figure) trackResult {
	r := trackResult{Out: out, Method: f.Path.Method, Why: f.Path.Why, Episode: report.NewEpisode(f.Case, f.Path)}
	if f.Profile != nil {
		r.Measures = f.Profile.Measures()
	}
	for _, points := range f.Path.Stretches {
		line := track.Path{Points: points}.World(f.Case.Affine)
		r.Stretches = append(r.Stretches, stretch{curve.Of(line).Length(), line[0], line[len(line)-1]})
	}
	return r
}

// A stretch is tube that could not be joined to the path.
type stretch struct {
	LengthMM float64      `json:"length_mm"`
	From     volume.World `json:"from"`
	To       volume.World `json:"to"`
}

func (r trackResult) print(w io.Writer, hasMask, hadGoal bool) {
	inside := ""
	if hasMask {
		inside = fmt.Sprintf(" %.1f%% inside the mask,", 100*r.InsideFraction)
	}
	did := "Wrote " + r.Out
	if r.Out == "" {
		did = "Measured the curve"
	}
	fmt.Fprintf(w, "%s: %d points, %.0f mm,%s %s\n", did, r.Points, r.LengthMM, inside, ending(r.Stop, hadGoal))
	if least, most := r.Narrowest, r.Widest; least != nil {
		fmt.Fprintf(w, "radius   %.1f mm on average, from %.1f at %.0f mm to %.1f at %.0f mm\n", r.MeanRadiusMM, least.RadiusMM, least.AtMM, most.RadiusMM, most.AtMM)
	}
	fmt.Fprintf(w, "method   %s (%s)\nverdict  %s\n", r.Method, r.Why, r.Verdict)
	for i, d := range r.Doubts {
		fmt.Fprintf(w, "  %d. At %.0f mm, %s: %s\n", i+1, d.AtMM, formatRAS(d.Position), d.Message)
	}
	for _, s := range r.Stretches {
		fmt.Fprintf(w, "  Not joined to it: %.0f mm of tube from %s to %s\n", s.LengthMM, formatRAS(s.From), formatRAS(s.To))
	}
	if r.DoubtsFile != "" {
		fmt.Fprintf(w, "Open %s in 3D Slicer to see these places\n", r.DoubtsFile)
	}
	if r.Success != nil {
		fmt.Fprintf(w, "truth    %s, with %.0f%% of the centreline followed\n", map[bool]string{true: "a success", false: "no success"}[*r.Success], 100**r.TrackedFraction)
	}
}

func ending(stop env.Cause, hadGoal bool) string {
	if stop == env.Goal {
		return "reached the end"
	}
	reason := map[env.Cause]string{
		env.ZeroMove: "the policy saw no way on", env.Stalled: "it covered nothing new", env.LeftTube: "the next step left the mask",
		env.DeadEnd: "the tube seems to end", env.LeftVolume: "the next step left the scan", env.TimeLimit: "it ran out of steps",
		env.HitWall: "the next step crossed a wall", env.MaskFull: "its path mask was full", env.NaNAction: "the policy's action was not a number",
		env.FellShort: "no tube was found that leads on",
	}[stop]
	if hadGoal {
		return fmt.Sprintf("stopped short (%v): %s", stop, reason)
	}
	return fmt.Sprintf("stopped (%v): %s", stop, reason)
}

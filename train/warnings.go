package train

import (
	"fmt"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

// unlike returns a warning for each case that was prepared unlike the first.
func unlike(cases []*volume.Case) (warnings []string) {
	first := agent.Policy{Preparation: agent.PreparationOf(cases[0])}
	for _, c := range cases[1:] {
		if found := first.Mismatches(c); len(found) > 0 {
			warnings = append(warnings, found[0]+"; or prepare all the subjects again with --together")
		}
	}
	return warnings
}

// warnings says what about valid cases may spoil a run. Each kind of fault names its first case, and counts the rest.
func (c Config) warnings(cases []*volume.Case) (warnings []string) {
	progress := c.Default.Progress
	if c.Rules == "reference" {
		progress = env.Geodesic
	}
	var fused, lacking, doubtful []string
	for _, k := range cases {
		doubtful = append(doubtful, k.Warnings()...)
		switch used := progress.For(k); {
		case used != progress:
			lacking = append(lacking, fmt.Sprintf("case %s has no centreline, so its progress is %s", k.Name, used))
		case used == env.Geodesic && k.LooksFused():
			mend := "--progress coverage"
			if k.Centerline != nil {
				mend = "--progress centerline or " + mend
			}
			fused = append(fused, fmt.Sprintf("case %s has a mask that looks fused, so the geodesic will teach shortcuts: use %s", k.Name, mend))
		}
	}
	alone := agent.Policy{}
	for _, found := range [][]string{alone.Mismatches(cases[0]), unlike(cases), fused, lacking, doubtful} {
		if len(found) > 1 {
			found[0] += fmt.Sprintf(" (and %d more of the %d cases)", len(found)-1, len(cases))
		}
		warnings = append(warnings, found[:min(len(found), 1)]...)
	}
	return warnings
}

package graph

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Summary returns the totals and the costs, as text.
func (x *Explanation) Summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "On %s\n", x.Device)
	fmt.Fprintf(&text, "  launches %d, state copies %d, host waits %d, transfers %d, fallbacks %d\n",
		x.Launches, x.StateCopies, x.HostSyncs, x.HostTransfers, len(x.Fallbacks))
	fmt.Fprintf(&text, "  state %s, arena %s (%s without reuse)\n", formatBytes(x.StateBytes), formatBytes(x.ArenaBytes), formatBytes(x.UnplannedBytes))
	for _, c := range x.Costs {
		fmt.Fprintf(&text, "  %s of %s: %v: %s\n", c.Kind, formatBytes(c.Bytes), c.Label(), c.Reason)
	}
	return text.String()
}

// String returns the summary, then every step and every buffer.
func (x *Explanation) String() string {
	var text strings.Builder
	text.WriteString(x.Summary())
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)

	fmt.Fprintln(table, "\nstep\tlaunch\tkernel\tnode\treads → writes\tin place")
	launches := 0
	for i, s := range x.Steps {
		launch := ""
		if s.Launches > 0 {
			launch = fmt.Sprint(launches, choose(s.GroupRows > 0, fmt.Sprintf(" (group, rows %d)", s.GroupRows), ""))
		}
		launches += s.Launches
		kernel := s.Kernel + choose(s.Conditional, " (if needed)", "")
		fmt.Fprintf(table, "%d\t%s\t%s\t%v\t%s → %s\t%s: %s\n", i, launch, kernel, s.Label(), ranges(s.Reads), ranges(s.Writes), choose(s.InPlace, "yes", "no"), s.Why)
		for _, f := range s.Fused[:max(len(s.Fused)-1, 0)] {
			fmt.Fprintf(table, "\t\t  fused %s\t%v\t\t\n", f.Fn, f.Label())
		}
	}
	fmt.Fprintln(table, "\nbuffer\tkind\tsize\tsteps\toffset\tnode")
	for i, b := range x.Buffers {
		offset := choose(b.Offset < 0, "-", fmt.Sprint(b.Offset))
		fmt.Fprintf(table, "%d\t%s\t%s %s\t%d-%d\t%s\t%v\n", i, b.Kind, formatBytes(b.Bytes), b.Dtype, b.First, b.Last, offset, b.Label())
	}
	table.Flush()

	lines := strings.Split(text.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

// ranges writes indices, with a run of three or more as its ends.
func ranges(indices []int) string {
	var parts []string
	for i := 0; i < len(indices); i++ {
		end := i
		for end+1 < len(indices) && indices[end+1] == indices[end]+1 {
			end++
		}
		if part := fmt.Sprint(indices[i]); end-i >= 2 {
			parts, i = append(parts, fmt.Sprintf("%s-%d", part, indices[end])), end
		} else {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ",")
}

func formatBytes(bytes int) string {
	size := float64(bytes)
	for _, unit := range []string{"B", "KB", "MB"} {
		if size < 999.5 {
			return fmt.Sprintf("%.3g %s", size, unit)
		}
		size /= 1000
	}
	return fmt.Sprintf("%.3g GB", size)
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

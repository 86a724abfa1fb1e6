package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
)

func (f *streamlineFlags) whyNone(t track.Totals) string {
	switch {
	case t.Seeds == 0:
		return cmp.Or(f.seeds, f.mask) + " holds no seeds"
	case t.Outside == t.Seeds:
		return fmt.Sprintf("every seed, of %d, is outside the image; seeds must be in RAS millimetres", t.Seeds)
	case t.Rejected > 0:
		return fmt.Sprintf("%d missed an --include or met an --exclude, and %d were too short or too long", t.Rejected, t.TooShort+t.TooLong)
	case t.TooShort+t.TooLong > 0:
		return fmt.Sprintf("%d were a single point or under --min-length, and %d over --max-length", t.TooShort, t.TooLong)
	}
	return fmt.Sprintf("of %d seeds, %d are outside the image, and the rest lie where there is nothing to follow", t.Seeds, t.Outside)
}

func (f *streamlineFlags) report(cmd *cobra.Command, out string, t track.Written, extra map[string]any) error {
	if t.Outside > 0 {
		warnf(cmd, "seeds outside the image: %d of %d; seeds must be in RAS millimetres", t.Outside, t.Seeds)
	}
	if t.TooLong > 0 && f.options.KeepLong {
		warnf(cmd, "streamlines cut at --max-length: %d", t.TooLong)
	} else if t.TooLong > 0 {
		warnf(cmd, "streamlines dropped for passing --max-length: %d; raise it, or pass --keep-long", t.TooLong)
	}
	if t.Streamlines < f.options.Select {
		warnf(cmd, "only %d of the %d streamlines to select were kept, from %d seeds; give more seeds, or raise --max-seeds", t.Streamlines, f.options.Select, t.Seeds)
	}
	named, ends := map[string]int64{}, []string{}
	for _, stop := range slices.Sorted(maps.Keys(t.Stops)) {
		named[stop.String()], ends = t.Stops[stop], append(ends, fmt.Sprint(t.Stops[stop], " ", stop))
	}
	result := map[string]any{
		"out": out, "seeds": t.Seeds, "seeds_outside": t.Outside, "streamlines": t.Streamlines, "points": t.Points,
		"seeds_barren": t.Barren, "too_short": t.TooShort, "too_long": t.TooLong, "rejected": t.Rejected, "stops": named,
	}
	maps.Copy(result, extra)
	return printResult(cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s: %d streamlines, %d points\n", out, t.Streamlines, t.Points)
		fmt.Fprintf(w, "Seeds: %d, with %d outside the image. Others that gave nothing: %d. Too short: %d. Too long: %d.\n",
			t.Seeds, t.Outside, t.Barren, t.TooShort, t.TooLong)
		if len(f.include)+len(f.exclude) > 0 {
			fmt.Fprintf(w, "Dropped by --include or --exclude: %d\n", t.Rejected)
		}
		if len(ends) > 0 {
			fmt.Fprintf(w, "Ends: %s\n", strings.Join(ends, ", "))
		}
	})
}

// header returns the settings for a file's header. It has files' names without their folders, and nothing that changes no result.
func (f *streamlineFlags) header(j job, o track.PropagatorOptions) map[string]string {
	header := map[string]string{"program": "clew", "seed": fmt.Sprint(o.Seed), "seeds": filepath.Base(cmp.Or(f.seeds, f.mask))}
	maps.Copy(header, j.header)
	for key, value := range j.settings {
		header[key] = fmt.Sprint(value)
	}
	for key, value := range map[string]any{
		"seeds_per_voxel": f.perVoxel, "select": o.Select, "max_seeds": f.maxSeeds, "min_length_mm": o.MinLengthMM, "max_length_mm": o.MaxLengthMM, "keep_long": o.KeepLong,
	} {
		if text := fmt.Sprint(value); text != "0" && text != "false" {
			header[key] = text
		}
	}
	for key, files := range map[string][]string{"include": f.include, "exclude": f.exclude} {
		for _, file := range files {
			header[key] = strings.TrimPrefix(header[key]+"\n"+filepath.Base(file), "\n")
		}
	}
	return header
}

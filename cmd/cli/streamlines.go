package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// streamlineFlags are the seeds, limits and output of a command that runs a Propagator.
type streamlineFlags struct {
	seeds, mask string
	perVoxel    int
	options     track.PropagatorOptions
}

// addStreamlineFlags gives cmd --seeds, --seed-mask, --seeds-per-voxel, --min-length, --max-length, --keep-long and
// --chunk, and those of --seed, --out, --device and --threads that it lacks. The command sets its own RunE.
func addStreamlineFlags(cmd *cobra.Command) *streamlineFlags {
	f, flags := new(streamlineFlags), cmd.Flags()
	longest := fmt.Sprint(track.DefaultMaxLengthMM)
	if flags.Lookup("policy") != nil {
		longest = fmt.Sprint(track.PolicyMaxLengthMM)
	}
	flags.StringVar(&f.seeds, "seeds", "", "track both ways from each point in this `FILE`, in RAS mm")
	flags.StringVar(&f.mask, "seed-mask", "", "track both ways from each voxel over 0 in this "+volume.FormatNames()+" `FILE`")
	flags.IntVar(&f.perVoxel, "seeds-per-voxel", 1, "put `N` seeds at random in each voxel of --seed-mask; 1 is its centre")
	flags.Float64Var(&f.options.MinLengthMM, "min-length", 0, "drop streamlines shorter than `MM`")
	flags.Float64Var(&f.options.MaxLengthMM, "max-length", 0, "drop streamlines longer than `MM` (default "+longest+")")
	flags.BoolVar(&f.options.KeepLong, "keep-long", false, "cut streamlines at --max-length, and keep them")
	flags.IntVar(&f.options.Chunk, "chunk", 0, "give a device `N` seeds at a time, which changes no result (default: to suit it)")
	if flags.Lookup("seed") == nil {
		flags.Uint64("seed", 0, "key the random numbers with `N`")
	}
	if flags.Lookup("out") == nil {
		flags.String("out", "", "write the streamlines to `PATHFILE`")
	}
	if flags.Lookup(deviceFlag) == nil {
		addComputeFlags(cmd)
	}
	flags.Lookup(deviceFlag).Usage = "where to compute: auto, cpu or cuda[:N[,N...]]"
	return f
}

// check finds bad usage and an output that cannot be written, before any input is read.
func (f *streamlineFlags) check(cmd *cobra.Command) error {
	out, _ := cmd.Flags().GetString("out")
	switch {
	case (f.seeds == "") == (f.mask == ""):
		return usageErrorf("give either --seeds or --seed-mask")
	case f.mask == "" && cmd.Flags().Changed("seeds-per-voxel"):
		return usageErrorf("--seeds-per-voxel needs --seed-mask")
	case f.perVoxel < 1:
		return usageErrorf("--seeds-per-voxel %d: use 1 or more", f.perVoxel)
	case cmd.Flags().Changed("max-length") && f.options.MaxLengthMM == 0:
		return usageErrorf("--max-length 0 leaves no streamline: give a positive number of millimetres")
	case out == "":
		return usageErrorf("--out is required: name a file that ends in one of %s", strings.Join(pathfile.WriteExtensions(), ", "))
	}
	if err := f.options.Validate(); err != nil {
		return usageErrorf("%w", err)
	}
	if err := pathfile.CheckExtension(out); err != nil {
		return usageErrorf("--out: %w", err)
	}
	if groupOf(cmd).Rank() > 0 {
		return nil
	}
	return outputsOf(cmd).CheckNamed(out)
}

// run opens the devices, tracks, writes --out and prints the totals. The JSON result also gets the keys of extra.
func (f *streamlineFlags) run(cmd *cobra.Command, getter track.Getter, extra map[string]any) (err error) {
	o := f.options
	o.Seed, _ = cmd.Flags().GetUint64("seed")
	o.Group = groupOf(cmd)
	var seeds iter.Seq2[volume.World, error]
	if o.Group.Rank() == 0 { // it deals them out to the others
		if seeds, err = f.readSeeds(cmd, o.Seed); err != nil {
			return err
		}
		var stop func()
		seeds, o.SeedCount, stop, err = track.ReadAhead(seeds)
		defer stop()
		if err != nil {
			return err
		}
	}
	var release func()
	if o.Devices, o.Threads, release, err = openDevices(cmd); err != nil {
		return err
	}
	defer release()
	p, err := track.NewPropagator(getter, o)
	if err != nil {
		return err
	}
	defer p.Close()
	out, _ := cmd.Flags().GetString("out")
	written, err := p.WriteFile(cmd.Context(), out, seeds)
	switch {
	case errors.Is(err, track.ErrNoStreamline):
		return fmt.Errorf("there is no streamline, so %s is not written: %s", out, f.whyNone(p.Totals()))
	case err != nil || o.Group.Rank() > 0:
		return err
	}
	if stale := doubtsFileOf(out); pathfile.IsLandmarks(stale) { // of the one path that was there
		if err := os.Remove(stale); err != nil {
			return err
		}
	}
	return f.report(cmd, out, written, extra)
}

func (f *streamlineFlags) whyNone(t track.Totals) string {
	switch {
	case t.Seeds == 0:
		return cmp.Or(f.seeds, f.mask) + " holds no seeds"
	case t.Outside == t.Seeds:
		return fmt.Sprintf("every seed, of %d, is outside the image; seeds must be in RAS millimetres", t.Seeds)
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
	named, ends := map[string]int64{}, []string{}
	for _, stop := range slices.Sorted(maps.Keys(t.Stops)) {
		named[stop.String()], ends = t.Stops[stop], append(ends, fmt.Sprint(t.Stops[stop], " ", stop))
	}
	result := map[string]any{
		"out": out, "seeds": t.Seeds, "seeds_outside": t.Outside, "streamlines": t.Streamlines, "points": t.Points,
		"seeds_barren": t.Barren, "too_short": t.TooShort, "too_long": t.TooLong, "stops": named,
	}
	maps.Copy(result, extra)
	return printResult(cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s: %d streamlines, %d points\n", out, t.Streamlines, t.Points)
		fmt.Fprintf(w, "Seeds: %d, with %d outside the image. Others that gave nothing: %d. Too short: %d. Too long: %d.\n",
			t.Seeds, t.Outside, t.Barren, t.TooShort, t.TooLong)
		if len(ends) > 0 {
			fmt.Fprintf(w, "Ends: %s\n", strings.Join(ends, ", "))
		}
	})
}

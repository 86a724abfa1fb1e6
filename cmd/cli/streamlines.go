package cli

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// streamlineFlags are the seeds, limits and output of a command that runs a Propagator.
type streamlineFlags struct {
	seeds, mask      string
	perVoxel         int
	maxSeeds         int64
	include, exclude []string
	options          track.PropagatorOptions
}

// addStreamlineFlags gives cmd the flags of seeds and limits, and
// those of --seed, --out, --device and --threads that it lacks. The command sets its own RunE.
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
	flags.Int64Var(&f.options.Select, "select", 0, "seed until `N` streamlines are kept: at random in --seed-mask, or through --seeds, again if the getter draws")
	flags.Int64Var(&f.maxSeeds, "max-seeds", 0, fmt.Sprintf("under --select, try at most `N` seeds (default: %d for each streamline)", seedsPerSelected))
	flags.StringArrayVar(&f.include, "include", nil, "keep only streamlines with a point in the mask in this `FILE`; repeat it for each that they must pass")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "drop streamlines with a point in the mask in this `FILE`, which may be repeated")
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
	case cmd.Flags().Changed("select") && (f.options.Select < 1 || f.options.Select > mostSelected):
		return usageErrorf("--select %d: use 1 to %d", f.options.Select, mostSelected)
	case cmd.Flags().Changed("max-seeds") && (f.maxSeeds < 1 || f.options.Select == 0):
		return usageErrorf("--max-seeds must be 1 or more, and needs --select")
	case cmd.Flags().Changed("seeds-per-voxel") && f.options.Select > 0:
		return usageErrorf("--seeds-per-voxel does not go with --select, which takes as many as it needs")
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

// A job is a getter, and what to say of it.
type job struct {
	getter   track.Getter
	draws    bool              // a seed gives another streamline each time
	settings map[string]any    // for the JSON result and the file's header
	header   map[string]string // for that alone
}

// run opens the devices, tracks, writes --out and prints the totals.
func (f *streamlineFlags) run(cmd *cobra.Command, j job) (err error) {
	o := f.options
	o.DistinctSeeds = f.mask != ""
	if o.Include, err = readMasks(cmd, "--include", f.include...); err != nil {
		return err
	}
	if o.Exclude, err = readMasks(cmd, "--exclude", f.exclude...); err != nil {
		return err
	}
	o.Seed, _ = cmd.Flags().GetUint64("seed")
	o.Group = groupOf(cmd)
	var seeds iter.Seq2[volume.World, error]
	if o.Group.Rank() == 0 { // it deals them out to the others
		if seeds, err = f.readSeeds(cmd, o.Seed, j.draws); err != nil {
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
	p, err := track.NewPropagator(j.getter, o)
	if err != nil {
		return err
	}
	defer p.Close()
	out, _ := cmd.Flags().GetString("out")
	written, err := p.WriteFile(cmd.Context(), out, seeds, pathfile.WithSettings(f.header(j, o)))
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
	return f.report(cmd, out, written, j.settings)
}

package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

func newInfoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "info FILE|DICOM_DIR|RUN",
		Short:   "Describe a scan, a case, a path file, a policy, a checkpoint or a run folder",
		Example: "  clew info ct.nii.gz\n  clew info aorta.npz --json\n  clew info run",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return describe(cmd, args[0]) },
	}
	cmd.Flags().String("series", "", seriesUsage)
	return cmd
}

func describe(cmd *cobra.Command, path string) error {
	dir, name, extension := filepath.Dir(path), filepath.Base(path), strings.ToLower(filepath.Ext(path))
	switch {
	case train.IsRun(path):
		return describeRun(cmd, path)
	case isRunRecord(name) && holds(dir, name) && train.IsRun(dir):
		return fmt.Errorf("%s is a run's file for other programs to show; 'clew info %s' describes the run", path, dir)
	case extension == ".safetensors" || holds(path, agent.PolicyFile):
		return describePolicy(cmd, path)
	case extension == ".clew":
		return describeCheckpoint(cmd, path)
	case extension == ".npz":
		return describeCase(cmd, path)
	case pathfile.CanRead(path):
		return describePaths(cmd, path)
	}
	if cases, err := volume.CaseFiles(path); err == nil && cases[0] != filepath.Clean(path) {
		return fmt.Errorf("%s is a folder of cases; name one of them, such as %s", path, cases[0])
	}
	return describeVolume(cmd, path)
}

// arrayInfo describes a scan, or a case's image. A statistic that is not finite is nil, since JSON cannot hold it.
type arrayInfo struct {
	Kind   string        `json:"kind"`
	Shape  []int         `json:"shape"` // in the file's order
	Affine volume.Affine `json:"affine"`
	Sum    *float64      `json:"sum"`
	Min    *float64      `json:"min"`
	Max    *float64      `json:"max"`
	NaNs   int           `json:"nans"`
}

func newArrayInfo(kind string, shape []int, affine volume.Affine, data []float32) arrayInfo {
	s := volume.StatisticsOf(data)
	ifFinite := func(v float64) *float64 {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		return &v
	}
	return arrayInfo{kind, shape, affine, ifFinite(s.Sum), ifFinite(s.Min), ifFinite(s.Max), s.NaNs}
}

func (a arrayInfo) print(w io.Writer, axes string) {
	number := func(v *float64, digits int) string {
		if v == nil {
			return "not finite"
		}
		return strconv.FormatFloat(*v, 'g', digits, 64)
	}
	spacing := a.Affine.SpacingMM()
	fmt.Fprintf(w, "shape     %s (%s)\n", formatSizes(a.Shape), axes)
	fmt.Fprintf(w, "spacing   %.4g × %.4g × %.4g mm (x, y, z)\n", spacing[2], spacing[1], spacing[0])
	for i, title := range []string{"affine", "", ""} {
		row := a.Affine[i]
		fmt.Fprintf(w, "%-9s %8.4f %8.4f %8.4f %10.4f\n", title, row[0], row[1], row[2], row[3])
	}
	fmt.Fprintf(w, "values    %s to %s, sum %s, %d NaN\n", number(a.Min, 6), number(a.Max, 6), number(a.Sum, 12), a.NaNs)
}

func describeVolume(cmd *cobra.Command, path string) error {
	v, err := volume.Reader{Series: cmd.Flag("series").Value.String()}.Read(cmd.Context(), path)
	if err != nil {
		return err
	}
	warnOfVolume(cmd, path, v)
	info := struct {
		arrayInfo
		Labels map[int]string `json:"labels,omitempty"`
	}{newArrayInfo("volume", v.FileShape, v.Affine, v.Data), v.Labels}
	return printResult(cmd, info, func(w io.Writer) {
		info.print(w, "in the file's order")
		for _, number := range slices.Sorted(maps.Keys(v.Labels)) {
			fmt.Fprintf(w, "label     %d %s\n", number, v.Labels[number])
		}
	})
}

func describeCase(cmd *cobra.Command, path string) error {
	c, err := volume.ReadCase(path)
	if err != nil {
		return err
	}
	start, end := c.Ends()
	info := struct {
		arrayInfo
		TubeVoxels       int                `json:"tube_voxels"`
		Peaks            int                `json:"peaks"`
		Start            volume.World       `json:"start"`
		End              volume.World       `json:"end"`
		LengthMM         float32            `json:"length_mm"`
		CenterlinePoints int                `json:"centerline_points"`
		Preparation      volume.Preparation `json:"preparation"`
		Repairs          []volume.Repair    `json:"repairs"`
	}{
		arrayInfo: newArrayInfo("case", c.Shape[:], c.Affine, c.Image),
		Peaks:     len(c.Peaks),
		Start:     c.Affine.ToWorld(start), End: c.Affine.ToWorld(end),
		LengthMM:         c.GeodesicStart[c.Shape.Index(c.End)],
		CenterlinePoints: len(c.Centerline),
		Preparation:      c.Preparation,
		Repairs:          append([]volume.Repair{}, c.Repairs...),
	}
	for _, inside := range c.Seg {
		if inside {
			info.TubeVoxels++
		}
	}
	return printResult(cmd, info, func(w io.Writer) {
		info.print(w, "z, y, x")
		fmt.Fprintf(w, "tube      %.0f mm long, %d voxels, %d peaks\n", info.LengthMM, info.TubeVoxels, info.Peaks)
		fmt.Fprintf(w, "start     %s\nend       %s\n", formatRAS(info.Start), formatRAS(info.End))
		if c.Centerline != nil {
			fmt.Fprintf(w, "truth     a centreline of %d points\n", len(c.Centerline))
		}
		if len(c.Repairs) > 0 {
			fmt.Fprintf(w, "repairs   %s\n", formatRepairs(c.Repairs))
		}
		printPreparation(w, c.Preparation)
	})
}

// printPreparation writes the window and the wall map, if they were recorded.
func printPreparation(w io.Writer, p volume.Preparation) {
	if p.Window != [2]float64{} {
		fmt.Fprintf(w, "window    %.6g to %.6g\n", p.Window[0], p.Window[1])
	}
	if p.WallFilter != "" {
		fmt.Fprintf(w, "wall map  %s\n", p.WallFilter)
	}
}

func describePaths(cmd *cobra.Command, path string) error {
	info := struct {
		Kind        string  `json:"kind"`
		Streamlines int     `json:"streamlines"`
		Points      int     `json:"points"`
		LengthMM    float64 `json:"length_mm"`
	}{Kind: "paths"}
	for points, err := range pathfile.ReadSeq(path, pathWarnings(cmd)) {
		if err = cmp.Or(err, cmd.Context().Err()); err != nil {
			return err
		}
		info.Streamlines++
		info.Points += len(points)
		info.LengthMM += volume.LengthMM(points)
	}
	return printResult(cmd, info, func(w io.Writer) {
		fmt.Fprintf(w, "paths     %d\npoints    %d\nlength    %.1f mm in all\n", info.Streamlines, info.Points, info.LengthMM)
	})
}

func formatSizes(sizes []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", " × ")
}

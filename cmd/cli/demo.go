package cli

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/picture"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/track/report"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func newDemoCommand() *cobra.Command { return demoCommand(32, 30) }

// demoCommand trains on seen phantoms, and tracks unseen more.
func demoCommand(seen, unseen int) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Make phantoms, train from scratch, and track unseen ones",
		Long: fmt.Sprintf(`Make phantoms, train a policy on %d of them from scratch, and track %d others from both ends.

DIR gets the run (policy.safetensors, config.toml, metrics.csv, learning-curve.png), and the first
unseen phantom with its tracked path: phantom.npz, path.mrk.json for 3D Slicer, and path.png.
An earlier demo there is replaced, and any other files of those names are kept.`, seen, unseen),
		Example: "  clew demo --out demo",
		Args:    cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "clew-demo", "write the results in this `DIR`")
	cmd.Flags().IntVar(&unseen, "unseen", unseen, "track `N` unseen phantoms")
	readConfig := addConfigFlags(cmd)

	onDevice(cmd, func(cmd *cobra.Command, _ []string, device graph.Device) error {
		if *out == "" {
			return usageErrorf("--out is empty: name a folder")
		}
		if err := flagBetween("--unseen", unseen, 1, 1000); err != nil {
			return err
		}
		config, err := readConfig(device)
		if err != nil {
			return err
		}
		set := outputsOf(cmd)
		defer set.Discard()
		if err := checkDemoFolder(set, *out); err != nil {
			return err
		}
		// The run is made apart, so that an earlier demo stays whole until this one is.
		scratch, err := set.Scratch(*out)
		if err != nil {
			return err
		}
		cases, err := demoCases(cmd, config.Seed, seen+unseen)
		if err != nil {
			return err
		}
		policy, training, err := runTraining(cmd, scratch, cases[:seen], config, train.RunOptions{Device: device})
		if err != nil {
			return err
		}
		training.Policy = filepath.Join(*out, agent.PolicyFile)

		result := report.New(track.Tracker{Method: track.ByPolicy, Policy: policy, Device: device})
		for _, c := range cases[seen:] {
			if err := result.Add(cmd.Context(), c); err != nil {
				return err
			}
		}
		if err := showPath(scratch, cases[seen], result.Cases[0].Path()); err != nil {
			return err
		}
		if err := publishDemo(set, scratch, *out); err != nil {
			return err
		}
		return printResult(cmd, struct {
			Out      string          `json:"out"`
			Training trainingSummary `json:"training"`
			*report.Result
		}{*out, training, result.Result}, func(w io.Writer) {
			training.print(w)
			result.PrintTotals(w)
			fmt.Fprintf(w, "See path.png and learning-curve.png in %s\n", *out)
		})
	})
	return cmd
}

func demoCases(cmd *cobra.Command, seed uint64, count int) (cases []*volume.Case, err error) {
	const phantomBytes = 64 * 64 * 64 * 20
	if err := memory.CheckFits(count * phantomBytes); err != nil {
		return nil, fmt.Errorf("there is no room for %d phantoms: %w", count, err)
	}
	bar := newProgress(cmd, "phantoms")
	defer bar.finish()
	for c, err := range phantom.Set(cmd.Context(), phantom.Options{Seed: seed}, count) {
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
		bar.update(len(cases), count, "")
	}
	return cases, nil
}

func showPath(dir string, c *volume.Case, path track.Path) error {
	if err := volume.WriteCase(filepath.Join(dir, demoCase), c); err != nil {
		return err
	}
	if err := pathfile.Write(filepath.Join(dir, demoPath), [][]volume.World{path.World(c.Affine)}); err != nil {
		return err
	}
	return picture.Path(filepath.Join(dir, demoPicture), c, path.Points, "A phantom that the policy has not seen")
}

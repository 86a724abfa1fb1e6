package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/report"
	"github.com/clew/clew/volume"
)

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval (CASE|DIR)... [--policy RUN|FILE] [--method NAME,...] [--paths DIR]",
		Short: "Score a policy, a baseline or another program's paths on cases",
		Long: `Score one or more methods on cases, with one whole episode from each end of each.

An episode is a success if it reaches the other end without an error, judged against the case's
centreline. A case without one has no success. Every episode gets a verdict, sure or doubtful,
which needs no truth.

--paths scores the file in DIR that has each case's name, in any path format, as the method "given":
alone, or beside those of --method or --policy. A path may run either way. It reaches the goal if it
comes within two radii of both ends.
A case is skipped if its file is missing or doubled, or fits only as LPS.

A case that cannot be read or tracked is skipped: the others are reported, and the exit status is 1.
Of several cases, --json lists the skipped even if no other is left.`,
		Example: `  clew eval test --policy run
  clew eval test --policy run --method policy,geodesic --report test.html
  clew eval test --paths vmtk --method auto`,
		Args: cobra.MinimumNArgs(1),
	}
	flags := addMethodFlags(cmd, track.ByPolicy, "score these `NAMES` side by side: ")
	pathsDir := cmd.Flags().String("paths", "", "score the path files in this `DIR`, each named as its case")
	csvFile := cmd.Flags().String("csv", "", "write a row for each episode to this .csv `FILE`")
	htmlFile := cmd.Flags().String("report", "", "write the tables, curves and pictures to this .html `FILE`")
	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		set := outputsOf(cmd)
		defer set.Discard()
		var sources []report.Source
		given := cmd.Flags().Changed
		if given("paths") {
			folder, read, err := openPaths(cmd, *pathsDir, args)
			if err != nil {
				return err
			}
			sources, set.Inputs = append(sources, folder), append(set.Inputs, read...)
		}
		if err := cmp.Or(checkOutputFlag(cmd, set, "csv", ".csv"), checkOutputFlag(cmd, set, "report", ".html", ".htm")); err != nil {
			return err
		}
		if !given("paths") || given("method") || given("policy") {
			trackers, err := flags.trackers(cmd, device)
			if err != nil {
				return err
			}
			for _, t := range trackers {
				sources = append(sources, t)
			}
		}
		files, err := casePaths(args)
		if err != nil {
			return err
		}
		result := report.New(sources[0], sources[1:]...)
		if err := evaluateFiles(cmd, result, flags, files); err != nil {
			return err
		}
		if result.Episodes == 0 {
			cause := fmt.Errorf("none of the %d cases could be evaluated", len(files))
			return errors.Join(printResult(cmd, result, func(io.Writer) {}), cause)
		}

		if *csvFile != "" {
			err = set.Write(*csvFile, nil, result.WriteCSV)
		}
		if *htmlFile != "" && err == nil {
			err = set.Write(*htmlFile, nil, func(file string) error {
				return result.WriteHTML(cmd.Context(), file, report.Sources{Policy: flags.policyPath, ReadCase: volume.ReadCase})
			})
		}
		if err == nil {
			err = set.Commit()
		}
		// If the files have failed, the results are still given.
		failures := []error{err, printResult(cmd, result, result.Print)}
		if n := len(result.Skipped); n > 0 {
			failures = append(failures, fmt.Errorf("skipped %d of %d cases; the results are for the others", n, len(files)))
		}
		return errors.Join(failures...)
	})
	return cmd
}

// openPaths returns the folder of --paths and the files in it that will be read, and warns of the others.
func openPaths(cmd *cobra.Command, dir string, args []string) (*report.Folder, []string, error) {
	cases, err := casePaths(args)
	if err != nil {
		return nil, nil, err
	}
	folder, err := report.OpenFolder(dir, pathWarnings(cmd))
	if err != nil {
		return nil, nil, fmt.Errorf("--paths: %w", err)
	}
	used, unused, err := folder.Match(cases)
	if len(unused) > 0 {
		warnf(cmd, "path files with no case of their name: %d, such as %s", len(unused), unused[0])
	}
	return folder, used, err
}

// evaluateFiles adds each case to the result. It carries on past a bad one, unless that is the only one.
func evaluateFiles(cmd *cobra.Command, result *report.Evaluation, flags *methodFlags, files []string) error {
	bar := newProgress(cmd, "evaluating")
	defer bar.finish()
	for i, file := range files {
		c, err := flags.readCase(cmd, file)
		if err == nil {
			err = result.Add(cmd.Context(), c)
		}
		if err != nil {
			if fatal := cmd.Context().Err(); fatal != nil || len(files) == 1 {
				return cmp.Or(fatal, err)
			}
			warnf(cmd, "skipping a case: %v", err)
			result.Skip(file, err)
		}
		bar.update(i+1, len(files), "")
	}
	return nil
}

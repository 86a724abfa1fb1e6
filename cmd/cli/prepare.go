package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func newPrepareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prepare (SUBJECT_DIR... | --ct FILE|DICOM_DIR --seg FILE) --out CASE.npz|DIR",
		Short: "Make cases from scans and masks",
		Long: `Make cases from scans and masks, each with a contact sheet (a PNG) to check it by.

Unless told otherwise, this picks the spacing, the intensity window, the wall map and the tube's two
ends from the data, and says what it picked. It fills holes in the mask, and bridges short gaps where
the image shows the tube. Each subject is prepared by itself; to train on several, give --together.

A subject folder holds ct.nii.gz or DICOM files, and either segmentations/small_bowel.nii.gz (or the mask
that --label names) or a label map, segmentations.nii.gz or labels.nii.gz. It may hold a true centreline,
centerline.*. Reading DICOM needs the program dcm2niix.
An earlier case of the same subject is replaced, and keeps the ends that it was given. Another's is kept.
A subject that fails is listed and the others are written; the exit status is then 1.
Of several subjects, --json lists the failures even if no other is left.`,
		Example: `  clew prepare --ct ct.nii.gz --seg aorta.nii.gz --out aorta.npz
  clew prepare --ct ct.nii.gz --seg labels.nii.gz --label small_bowel --out bowel.npz
  clew prepare subjects/* --out cases`,
	}
	var (
		single     prepare.Subject
		options    prepare.Options
		start, end positionValue
	)
	flags := cmd.Flags()
	flags.StringVar(&single.CT, "ct", "", "the scan: "+scanUsage)
	flags.StringVar(&options.Series, "series", "", seriesUsage)
	flags.StringVar(&single.Seg, "seg", "", "the tube's mask or a label map, a "+volume.FormatNames()+" `FILE`")
	flags.StringVar(&options.Label, "label", "", "the tube's label, by `NAME|N`")
	flags.Var(&start, "start", "one end of the tube, in RAS mm or as a file of one point")
	flags.Var(&end, "end", "the other end, likewise")
	flags.StringVar(&single.CenterlineFile, "centerline", "", "the true centreline, a path `FILE`")
	flags.Float64Var(&options.SpacingMM, "spacing", 0, "voxel size in `MM` (default: what keeps the tube's walls and its thinnest part)")
	flags.StringVar((*string)(&options.Wall), "wall", prepare.WallNames()[0], "the wall map's `FILTER`: "+strings.Join(prepare.WallNames(), ", "))
	flags.BoolVar(&options.Together, "together", false, "give all subjects one spacing, window and wall map, as training needs")
	like := flags.String("like", "", "use the spacing, window and wall map of this `CASE`")
	out := flags.String("out", "", "write to this `PATH`: a .npz file, or a folder")

	onHost(cmd, func(cmd *cobra.Command, dirs []string) error {
		if flags.Changed("spacing") && options.SpacingMM == 0 {
			return usageErrorf("--spacing 0 is not a positive number of millimetres")
		}
		if *like != "" && (flags.Changed("spacing") || flags.Changed("wall")) {
			return usageErrorf("--like fixes the spacing and the wall map, so give neither --spacing nor --wall")
		}
		if err := options.Validate(); err != nil {
			return usageErrorf("--%w", err)
		}
		var startErr, endErr error
		single.Start, startErr = start.read(cmd, "start")
		single.End, endErr = end.read(cmd, "end")
		if err := errors.Join(startErr, endErr); err != nil {
			return err
		}
		subjects, err := subjectsToPrepare(single, expandPatterns(dirs))
		if err != nil {
			return err
		}
		files, err := preparedFiles(subjects, *out)
		if err != nil {
			return err
		}
		if *like != "" {
			if options.Like, err = preparationOfCase(*like); err != nil {
				return err
			}
		}

		result, err := prepareSubjects(cmd, subjects, files, files[0] == *out, options)
		if err != nil {
			return err
		}
		if len(subjects) == 1 && len(result.Failures) == 1 {
			return errors.New(result.Failures[0].Error)
		}
		for _, warning := range result.Warnings {
			warnf(cmd, "%s", warning)
		}
		if err := printResult(cmd, result, result.print); err != nil {
			return err
		}
		return result.failure()
	})
	return cmd
}

func preparationOfCase(file string) (*volume.Preparation, error) {
	c, err := volume.ReadCase(file)
	if err != nil {
		return nil, err
	}
	p := c.Preparation // copied, so that the arrays can be freed
	if err := (prepare.Options{Like: &p}).Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &p, nil
}

// prepareSubjects writes the case of each subject to its file, and carries on past those that fail.
func prepareSubjects(cmd *cobra.Command, subjects []prepare.Subject, files []string, isNamed bool, options prepare.Options) (*prepareResult, error) {
	var ready []prepare.Subject
	var targets []*caseTarget
	var warnings []string
	failures := []prepare.Failure{}
	for i, s := range subjects {
		t := newCaseTarget(cmd, s, options, files[i], isNamed)
		err := track.ReadCenterline(&t.subject, pathfile.WithWarnings(func(w string) { warnings = append(warnings, w) }))
		if err == nil {
			err = t.claim()
		}
		if err != nil {
			failures = append(failures, prepare.Failure{Subject: s.Dir, Error: err.Error()})
			continue
		}
		ready, targets = append(ready, t.subject), append(targets, t)
	}
	result := &prepareResult{[]string{}, []string{}, &prepare.Report{Cases: []prepare.CaseReport{}, Warnings: []string{}}}
	if len(ready) > 0 {
		bar := newProgress(cmd, "preparing")
		defer bar.finish()
		options.KeepGoing, options.Progress = true, func(done, total int) { bar.update(done, total, "") }
		var err error
		result.Report, err = prepare.Each(cmd.Context(), ready, options, func(i int, c *volume.Case) error {
			file, sheet, err := targets[i].write(c)
			if err == nil {
				result.Files, result.Sheets = append(result.Files, file), append(result.Sheets, sheet)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if result.WallScores == nil { // no subject was left, and the JSON keeps its types
		result.WallScores = map[volume.WallFilter]float64{}
	}
	result.Failures, result.Warnings = append(failures, result.Failures...), append(result.Warnings, warnings...)
	place := func(f prepare.Failure) int {
		return slices.IndexFunc(subjects, func(s prepare.Subject) bool { return s.Dir == f.Subject })
	}
	slices.SortFunc(result.Failures, func(a, b prepare.Failure) int { return place(a) - place(b) })
	return result, nil
}

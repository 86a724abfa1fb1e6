package cohort

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/track/report"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// A job is the work for one subject.
type job struct {
	Subject
	Options
	out      folder
	settings string

	warnings []string
}

func (j *job) pathFile() string    { return j.Name + ".mrk.json" }
func (j *job) doubtsFile() string  { return j.Name + ".doubts.mrk.json" }
func (j *job) profileFile() string { return profileFolder + "/" + j.Name + ".csv" }

func (j *job) warn(messages ...string) {
	for _, message := range messages {
		j.warnings = append(j.warnings, j.withoutFolders(message))
	}
}

func (j *job) run(ctx context.Context) (row report.Subject, err error) {
	var was record
	if !j.Force {
		if was, err = j.out.read(recordOf(j.Name)); err != nil {
			return row, err
		}
	}
	edits, err := j.corrections(was)
	if err != nil {
		return row, err
	}
	place, _ := filepath.Abs(j.Path)
	now := record{Place: digest.Of(place), Recipe: digest.Of(j.settings, fmt.Sprint(edits.Via, edits.Curve, edits.Start, edits.End))}
	if now.Inputs, err = j.digestInputs(ctx); err != nil {
		return row, err
	}
	switch {
	case was.Inputs == now.Inputs && was.Recipe == now.Recipe && j.hasAll(was):
		was.Row.Skipped = true
		return was.Row, nil
	case was.Inputs != now.Inputs && was.Place != now.Place && was.Inputs != "" && exists(j.out.path(j.pathFile())):
		return row, fmt.Errorf("%s is of another subject of this name: use another folder, or delete that file", j.out.path(j.pathFile()))
	case !j.Force && j.out.isUsers(was, j.profileFile()):
		return row, errChanged(j.out.path(j.profileFile()))
	}

	f, err := j.measure(ctx, edits)
	if err != nil {
		return row, err
	}
	files := j.filesOf(f, was, edits)
	now.Pictures, now.Row = report.Draw(ctx, f), report.Subject{
		Name: j.Name, Method: f.Path.Method, Why: f.Path.Why, Verdict: f.Path.Verdict, Doubts: append([]track.Doubt{}, f.Path.Doubts...),
		LengthMM: f.Path.Metrics.LengthMM, Measures: f.Profile.Measures(), Warnings: j.warnings,
	}
	if err := ctx.Err(); err != nil {
		return row, err
	}
	return now.Row, j.out.commit(recordOf(j.Name), now, files)
}

func (j *job) hasAll(r record) bool {
	for name := range r.Files {
		if !exists(j.out.path(name)) {
			return false
		}
	}
	return true
}

func (j *job) digestInputs(ctx context.Context) (string, error) {
	if j.IsCase {
		return digest.Files(j.Path)
	}
	found, err := prepare.Subject{Dir: j.Path}.Files(prepare.Options{Label: j.Scan.Label})
	if err != nil {
		return "", err
	}
	files, err := volume.Reader{Series: j.Scan.Series}.Files(ctx, found.Scan)
	if err != nil {
		return "", err
	}
	for _, mask := range append(found.Neighbours, found.Mask) {
		parts, err := volume.Files(mask)
		if err != nil {
			return "", err
		}
		files = append(files, parts...)
	}
	return digest.Files(files...)
}

// corrections reads those that lie in the folder.
func (j *job) corrections(was record) (edits track.Corrections, err error) {
	warnings := pathfile.WithWarnings(func(message string) { j.warn(message) })
	if !j.Force && j.out.isUsers(was, j.pathFile()) {
		edits.Curve, err = pathfile.ReadOne(j.out.path(j.pathFile()), warnings)
		if file, _ := j.correction("via"); file != "" {
			j.warn(fmt.Sprintf("%s is not used, since %s has been edited; delete that to track again", file, j.pathFile()))
		}
		return edits, err
	}
	var files [3]string
	for i, kind := range []string{"start", "end", "via"} {
		if files[i], err = j.correction(kind); err != nil {
			return edits, err
		}
	}
	for i, end := range []**volume.World{&edits.Start, &edits.End} {
		if files[i] != "" {
			at, err := pathfile.ReadPoint(files[i], warnings)
			if *end = &at; err != nil {
				return edits, err
			}
		}
	}
	if files[2] != "" {
		edits.Via, err = track.ReadVia(files[2], warnings)
	}
	return edits, err
}

// correction returns the file NAME.kind in a point format, or "".
func (j *job) correction(kind string) (string, error) {
	entries, _ := os.ReadDir(string(j.out))
	var names []string
	for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
		if stem, _ := pathfile.Stem(entry.Name()); strings.EqualFold(stem, j.Name+"."+kind) {
			names = append(names, entry.Name())
		}
	}
	switch len(names) {
	case 0:
		return "", nil
	case 1:
		return j.out.path(names[0]), nil
	}
	return "", fmt.Errorf("there are several files of its %s, %s: keep one", kind, strings.Join(names, " and "))
}

func (j *job) measure(ctx context.Context, edits track.Corrections) (f track.Figure, err error) {
	var warnings []string
	if j.IsCase {
		if f.Case, err = volume.ReadCase(j.Path); err == nil {
			if warnings = f.Case.Warnings(); j.Tracker.Policy != nil {
				warnings = append(warnings, j.Tracker.Policy.Mismatches(f.Case)...)
			}
		}
	} else {
		f.Case, warnings, err = j.Tracker.Prepare(ctx, prepare.Subject{Dir: j.Path, Start: edits.Start, End: edits.End}, j.Scan)
		edits.Start, edits.End = nil, nil
	}
	if err != nil {
		return f, err
	}
	if f.Case, f.Path, err = j.Tracker.Correct(ctx, f.Case, edits); err != nil {
		return f, err
	}
	if f.Profile, err = track.Measure(ctx, f.Case, f.Path); err != nil {
		return f, err
	}
	j.warn(slices.Concat(warnings, f.Profile.Warnings)...)
	f.Case.Name = j.Name
	return f, nil
}

// filesOf returns how to write each file of a result, which are not those that the user has saved.
func (j *job) filesOf(f track.Figure, was record, edits track.Corrections) map[string]func(string) error {
	files := map[string]func(string) error{j.profileFile(): f.Profile.WriteCSV}
	if edits.Curve == nil && (j.Force || !j.out.isUsers(was, j.pathFile())) {
		files[j.pathFile()] = func(file string) error { return pathfile.Write(file, [][]volume.World{f.Path.World(f.Case.Affine)}) }
	}
	switch doubts := j.out.path(j.doubtsFile()); {
	case !j.Force && exists(doubts) && !pathfile.IsLandmarks(doubts):
		j.warn(doubts + " was saved by another program, so it is left alone and does not hold this path's doubts")
	case len(f.Path.Doubts) > 0:
		files[j.doubtsFile()] = func(file string) error { return f.Path.WriteDoubts(file, f.Case.Affine) }
	default:
		files[j.doubtsFile()] = nil
	}
	return files
}

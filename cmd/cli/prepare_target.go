package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/internal/picture"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// A caseTarget is where a subject's case and its contact sheet go.
type caseTarget struct {
	cmd     *cobra.Command
	subject prepare.Subject
	file    string
	isNamed bool // by the user, and not by Clew inside a folder

	origin    func() (output.Subject, error) // reads the whole scan, so it waits until it is needed
	givenLine bool                           // the centreline is not one of the subject's folder
}

func newCaseTarget(cmd *cobra.Command, s prepare.Subject, o prepare.Options, file string, isNamed bool) *caseTarget {
	origin := sync.OnceValues(func() (output.Subject, error) { return originOf(s, o) })
	return &caseTarget{cmd: cmd, subject: s, file: file, isNamed: isNamed, origin: origin, givenLine: s.CenterlineFile != ""}
}

// mayNumber reports whether the case can take another name. A scan's name, such as ct, is an accident, but a folder's
// is what later commands will look for.
func (t *caseTarget) mayNumber() bool { return !t.isNamed && t.subject.Dir == "" }

// claim finds an earlier case of the subject, and takes over what the user gave for it by hand. Before any work is done,
// it refuses a file that is known to be in the way.
func (t *caseTarget) claim() error {
	candidates := []string{t.file}
	if t.mayNumber() {
		candidates = append(candidates, numberedFiles(t.file)...)
	}
	for _, file := range candidates {
		stamp, _ := output.ReadStamp(file)
		if stamp.Subject == nil {
			continue
		}
		origin, err := t.origin()
		if err != nil {
			return err
		}
		if t.otherThan(origin, *stamp.Subject) == "" {
			t.file = file
			if err := t.keepGiven(*stamp.Subject); err != nil {
				return err
			}
			break
		}
	}
	if t.mayNumber() {
		return nil
	}
	return t.check(t.outputs(), t.file, nil)
}

func (t *caseTarget) keepGiven(was output.Subject) error {
	s := &t.subject
	if isForced(t.cmd) {
		if s.Start == nil && was.Start != nil || s.End == nil && was.End != nil {
			warnf(t.cmd, "--force drops the ends that %s was given", t.file)
		}
		return nil
	}
	var kept []string
	if s.Start == nil && was.Start != nil {
		s.Start, kept = was.Start, append(kept, "--start")
	}
	if s.End == nil && was.End != nil {
		s.End, kept = was.End, append(kept, "--end")
	}
	if s.Centerline == nil && was.Centerline {
		if !reflect.DeepEqual([]*volume.World{s.Start, s.End}, []*volume.World{was.Start, was.End}) {
			return fmt.Errorf("%s holds a centreline that was cut to other ends: give --centerline again, or --force to drop it", t.file)
		}
		c, err := volume.ReadCase(t.file)
		if err != nil {
			return err
		}
		for _, p := range c.Centerline {
			s.Centerline = append(s.Centerline, c.Affine.ToWorld(p))
		}
		s.CenterlineFile, t.givenLine, kept = t.file, true, append(kept, "--centerline")
	}
	if kept != nil {
		notef(t.cmd, "%s keeps the %s that it was given before; --force drops that", t.file, strings.Join(kept, " and "))
	}
	return nil
}

// outputs returns an empty set. In a folder, --like may name the very case that is made again, and its stamp decides.
func (t *caseTarget) outputs() *output.Set {
	if !t.isNamed {
		return &output.Set{Force: isForced(t.cmd)}
	}
	return outputsOf(t.cmd)
}

// check applies the rule for replacing files. The new case c is nil until it has been made.
func (t *caseTarget) check(set *output.Set, file string, c *volume.Case) error {
	why := func(string) string { return t.whyKeep(file, c) }
	if !t.isNamed {
		return set.CheckChosen(file, why)
	}
	if output.Exists(file) && !set.Force {
		if reason := why(file); reason != "" {
			return output.Kept(file, reason)
		}
	}
	return set.CheckNamed(file)
}

const otherEnds = "has other ends or a centreline, and does not record whether they were given by hand"

// whyKeep returns the reason not to replace a file with the subject's case, or "".
func (t *caseTarget) whyKeep(file string, c *volume.Case) string {
	s := t.subject
	stamp, valid := output.ReadStamp(file)
	if was := stamp.Subject; was != nil {
		origin, err := t.origin()
		other := t.otherThan(origin, *was)
		switch {
		case err != nil: // preparing names what is wrong with the subject
			return ""
		case other == "" && (t.isNamed || c == nil || origin.Mask == was.Mask || kinOf(file, c, true, true) != unrelated):
			return ""
		case other == "":
			return "was made from a mask of another tube"
		case !t.isNamed:
			return "was made from " + other
		case was.Start != nil && s.Start == nil || was.End != nil && s.End == nil:
			return "holds ends that were placed by hand, in " + other
		}
		return ""
	}
	switch {
	case valid && !t.isNamed:
		return "was made from other inputs"
	case valid || c == nil:
		return ""
	}
	switch kin := kinOf(file, c, s.Start != nil, s.End != nil); {
	case kin == sameTubeOtherEnds:
		return otherEnds
	case t.isNamed && kin < sameTubeOtherEnds || kin == sameCase && isFirstFormat(file):
		return ""
	}
	return output.NotMine
}

// write stores the case and its contact sheet, and returns their files.
func (t *caseTarget) write(c *volume.Case) (file, sheet string, err error) {
	origin, err := t.origin()
	if err != nil {
		return "", "", err
	}
	stamp := &output.Stamp{From: digest.Of(origin.Scan, origin.Label, origin.Mask), Subject: &origin}
	origin.Start, origin.End, origin.Centerline = t.subject.Start, t.subject.End, t.givenLine
	for n := 1; ; {
		file = numbered(t.file, n)
		sheet, err = t.writeAs(file, c, stamp)
		switch {
		case errors.Is(err, output.ErrTaken): // look at what has taken it
		case errors.Is(err, output.ErrKept) && t.mayNumber() && t.whyKeep(file, c) != otherEnds: // the subject is not to be there twice
			n++
		default:
			if err == nil && n > 1 {
				warnf(t.cmd, "%s is not of this scan and mask, so it is kept, and this case is %s", t.file, file)
			}
			return file, sheet, err
		}
	}
}

func (t *caseTarget) writeAs(file string, c *volume.Case, stamp *output.Stamp) (sheet string, err error) {
	set := t.outputs()
	defer set.Discard()
	if err := t.check(set, file, c); err != nil {
		return "", err
	}
	earlier, _ := output.ReadStamp(file)
	if earlier.Subject != nil && t.otherThan(*stamp.Subject, *earlier.Subject) == "" {
		stamp.From = earlier.From // so that its exports are still its own
	}
	// The sheet of the case that is being replaced goes with it. Any other picture stays, and the sheet takes a number.
	first := strings.TrimSuffix(file, filepath.Ext(file)) + ".png"
	for n := 1; sheet == "" || errors.Is(err, output.ErrKept); n++ {
		if sheet = first; n > 1 {
			sheet = numbered(strings.TrimSuffix(first, ".png")+".sheet.png", n-1)
		}
		err = set.CheckChosen(sheet, output.UnlessFrom(stamp.From, earlier.From))
	}
	if err == nil {
		err = set.Write(file, stamp, func(temporary string) error { return volume.WriteCase(temporary, c) })
	}
	if err == nil {
		err = set.Write(sheet, &output.Stamp{From: stamp.From}, func(temporary string) error {
			return picture.ContactSheet(temporary, c, filepath.Base(file))
		})
	}
	if err := cmp.Or(err, t.cmd.Context().Err()); err != nil {
		return "", err
	}
	return sheet, set.Commit()
}

// numbered returns file for n = 1, and otherwise its name with -2 and so on before the extension.
func numbered(file string, n int) string {
	if n == 1 {
		return file
	}
	extension := filepath.Ext(file)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(file, extension), n, extension)
}

// numberedFiles returns the files beside file that numbered could have named.
func numberedFiles(file string) (found []string) {
	dir, name := filepath.Split(file)
	entries, _ := os.ReadDir(filepath.Join(dir, "."))
	for _, entry := range entries {
		n := 0
		_, _ = fmt.Sscanf(strings.TrimPrefix(entry.Name(), strings.TrimSuffix(name, filepath.Ext(name))), "-%d", &n)
		if n > 1 && entry.Name() == numbered(name, n) {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	return found
}

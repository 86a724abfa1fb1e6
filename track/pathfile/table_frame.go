package pathfile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/clew/clew/volume"
)

const (
	ras = "RAS"
	lps = "LPS"
)

// A frame is what the comments, titles and header of a table say of its coordinates. If they say nothing, it is RAS.
type frame struct {
	name  string
	line  int   // that gave the name
	vague error // about a mention of LPS that may mean something else
	used  bool  // a point has been converted
}

var (
	slicersKey = regexp.MustCompile(`(?i)^\s*CoordinateSystem\s*[=:]\s*(\w*)`)
	notWord    = regexp.MustCompile(`[^\pL\d]+`)
	spelledOut = strings.NewReplacer("left posterior superior", "lps", "right anterior superior", "ras")

	// These match lower-case words with one space between them.
	frameWord  = regexp.MustCompile(`\b(lps|ras)\b`)
	statement  = regexp.MustCompile(`^(lps|ras)$|\b(in|is|are|space|frame|system|coordinates?|coords|orientation|mm|[xyz]|xyz) (lps|ras)\b|\b(lps|ras) (space|frame|system|coordinates?|coords|orientation|mm|millimet\w+|points)\b`)
	hedge      = regexp.MustCompile(`\b(not?|t|was|were|if|convert\w*|flip\w*|original\w*|source|from (lps|ras))\b`)
	otherFrame = regexp.MustCompile(`^(?:coordinate system|coordinates|space|frame|units?) (ijk|voxels?|[lr][ap][si])$`)
	notMM      = regexp.MustCompile(`^(?:(?:points|positions|coordinates|coords|x y z|all|values) )*(?:(?:are )?in |units? )?` +
		`(cm|m|um|µm|(?:centi|micro)?met(?:re|er)s?|i j k|ijk|(?:voxel|pixel)s?(?: ind\w+| coord\w+| space| units)?)$`)
	usuallyLPS  = regexp.MustCompile(`\b(dicom|itk|simpleitk)( patient| physical| world)? (coord\w+|space|frame)\b`)
	frameColumn = regexp.MustCompile(`(?i)^(frame|space|(coord\w*[ _.]?)?system)$`)
)

// note reads a line of text for what it says of the frame.
func (f *frame) note(line int, text string) error {
	if match := slicersKey.FindStringSubmatch(text); match != nil {
		switch value := strings.ToUpper(match[1]); value {
		case "0", ras:
			return f.declare(line, ras)
		case "1", lps:
			return f.declare(line, lps)
		case "2":
			return errFrame(line, "2, which is IJK")
		}
		return errFrame(line, excerpt(match[1]))
	}
	words := spelledOut.Replace(strings.TrimSpace(notWord.ReplaceAllString(strings.ToLower(text), " ")))
	named := strings.Join(frameWord.FindAllString(words, -1), " ")
	saysLPS, saysRAS := strings.Contains(named, "lps"), strings.Contains(named, "ras")
	switch other := otherFrame.FindStringSubmatch(words); {
	case saysLPS != saysRAS && statement.MatchString(words) && !hedge.MatchString(words):
		return f.declare(line, strings.ToUpper(named[:3]))
	case saysLPS && f.vague == nil:
		f.vague = fmt.Errorf("line %d: %s mentions LPS, but may not mean that the points are in it; start the file with # CoordinateSystem = LPS, or = RAS", line, excerpt(strings.TrimSpace(text)))
	case named == "" && usuallyLPS.MatchString(words) && f.vague == nil:
		f.vague = fmt.Errorf("line %d: %s suggests LPS; start the file with # CoordinateSystem = LPS, or = RAS", line, excerpt(strings.TrimSpace(text)))
	case notMM.MatchString(words) && words != "m":
		return errFrame(line, excerpt(notMM.FindStringSubmatch(words)[1]))
	case other != nil && named == "":
		return errFrame(line, excerpt(other[1]))
	}
	if f.used && f.name == "" {
		return f.vague
	}
	return nil
}

// noteRow takes the frame from a column that is named for it.
func (f *frame) noteRow(line int, names, cells []string) error {
	for i, cell := range cells[:min(len(cells), len(names))] {
		if cell = strings.TrimSpace(cell); (strings.EqualFold(cell, lps) || strings.EqualFold(cell, ras)) && frameColumn.MatchString(names[i]) {
			return f.declare(line, strings.ToUpper(cell))
		}
	}
	return nil
}

func errFrame(line int, value string) error {
	return fmt.Errorf("line %d: the coordinate system is %s; save the points in RAS or LPS millimetres", line, value)
}

func (f *frame) declare(line int, name string) error {
	switch {
	case name == "" || name == f.name:
		return nil
	case f.name != "":
		return fmt.Errorf("line %d says that the points are %s, but line %d says %s; correct one of them", f.line, f.name, line, name)
	case f.used && name != ras:
		return fmt.Errorf("line %d says that the points are %s, but some come before it; move it to the top", line, name)
	}
	f.name, f.line = name, line
	return nil
}

func (f *frame) toRAS(p volume.World) (volume.World, error) {
	f.used = true
	switch f.name {
	case lps:
		return flip(p), nil
	case ras:
		return p, nil
	}
	return p, f.vague
}

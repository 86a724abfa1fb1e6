package dicom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/files/inputfile"
)

const maxEntries = 100_000

// ErrNone says that a folder holds no DICOM file.
var ErrNone = errors.New("it holds no DICOM file")

// walk visits the DICOM files in and below dir.
func walk(ctx context.Context, dir string, visit func(path string, h header)) error {
	entries, found := 0, false
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxEntries {
			return fmt.Errorf("it holds more than the limit of %d files; name the folder of one scan", maxEntries)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		file, err := inputfile.Open(path)
		if errors.Is(err, fs.ErrPermission) { // it may be a slice
			return fmt.Errorf("%s: %w", name, err)
		} else if err != nil {
			return nil
		}
		defer file.Close()
		h, err := readHeader(file)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		} else if h == nil {
			return nil
		}
		found = true
		visit(path, h)
		return nil
	})
	if err == nil && !found {
		return ErrNone
	}
	return err
}

// Files returns the DICOM files in and below dir, of every series.
func Files(dir string) (paths []string, err error) {
	err = walk(context.Background(), dir, func(path string, _ header) { paths = append(paths, path) })
	return paths, err
}

// A slice is a file of a series. Positions are LPS millimetres.
type slice struct {
	path     string
	position r3.Vec // of the first pixel
}

// A series is the images that share a UID, a size and an orientation.
type series struct {
	uid, description      string
	number                int
	columns, rows, frames int    // of each file
	across, down          r3.Vec // from a pixel to the next column's, and to the next row's; zero if frames is over 1
	slices                []slice
}

// seriesOf returns the series of one file, or nil if that is no part of a scan.
func seriesOf(path string, h header) *series {
	s := &series{
		uid: h[seriesUID], description: h[description], number: h.integer(seriesNumber),
		columns: h.integer(columnCount), rows: h.integer(rowCount), frames: max(h.integer(frameCount), 1), slices: []slice{{path: path}},
	}
	if s.columns < 1 || s.rows < 1 || h.integer(samplesPerPixel) > 1 || strings.Contains(h[imageType], "LOCALIZER") ||
		h[modality] == "SEG" || h[modality] == "RTDOSE" {
		return nil
	}
	if s.frames > 1 {
		return s
	}
	position, axes, spacing := h.numbers(imagePosition, 3), h.numbers(imageOrientation, 6), h.numbers(pixelSpacing, 2)
	if position == nil || axes == nil || spacing == nil {
		return nil
	}
	s.slices[0].position, s.across, s.down = vector(position), r3.Scale(spacing[1], vector(axes)), r3.Scale(spacing[0], vector(axes[3:]))
	return s
}

func (s *series) fits(other *series) bool {
	near := func(a, b r3.Vec) bool { return r3.Norm(r3.Sub(a, b)) <= 2e-4*r3.Norm(a) } // a tenth of a pixel in 512
	return s.number == other.number && s.columns == other.columns && s.rows == other.rows && s.frames == other.frames &&
		near(s.across, other.across) && near(s.down, other.down)
}

// findSeries returns the scans in and below dir, by number. A lone image is none, and a file's copy counts once.
func findSeries(ctx context.Context, dir string) (all []*series, err error) {
	type identity struct {
		series, instance string
		position         r3.Vec // some anonymisers give every file one UID
	}
	byUID, seen := map[string][]*series{}, map[identity]bool{}
	err = walk(ctx, dir, func(path string, h header) {
		s := seriesOf(path, h)
		if s == nil {
			return
		}
		id := identity{s.uid, cmp.Or(h[instanceUID], path), s.slices[0].position}
		if seen[id] {
			return
		}
		seen[id] = true
		if i := slices.IndexFunc(byUID[s.uid], s.fits); i >= 0 {
			byUID[s.uid][i].slices = append(byUID[s.uid][i].slices, s.slices...)
		} else {
			byUID[s.uid], all = append(byUID[s.uid], s), append(all, s)
		}
	})
	all = slices.DeleteFunc(all, func(s *series) bool { return s.frames == 1 && len(s.slices) == 1 })
	slices.SortStableFunc(all, func(a, b *series) int { return cmp.Compare(a.number, b.number) })
	return all, err
}

// SeriesFiles returns the files of the series that Open would read.
func SeriesFiles(ctx context.Context, dir, name string) (paths []string, err error) {
	s, err := find(ctx, dir, name)
	if err != nil {
		return nil, err
	}
	for _, slice := range s.slices {
		paths = append(paths, slice.path)
	}
	return paths, nil
}

// find returns the one series that has the name as its number, description or UID. An empty name suits any.
func find(ctx context.Context, dir, name string) (*series, error) {
	all, err := findSeries(ctx, dir)
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(slices.Clone(all), func(s *series) bool {
		return name != "" && name != strconv.Itoa(s.number) && name != s.uid && !strings.EqualFold(name, s.description)
	})
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(all) == 0:
		return nil, errors.New("none of its DICOM files is part of a 3D scan: they are localizers, lone images, reports or the like")
	case len(named) == 0:
		return nil, fmt.Errorf("it holds no series %q; give one of these with --series:%s", name, list(all))
	}
	return nil, fmt.Errorf("it holds %d series; choose one with --series, by number or description, or name a folder that holds only it:%s",
		len(named), list(named))
}

// list gives a line to each series, with the UID of one whose number is not its own.
func list(all []*series) string {
	uses := map[int]int{}
	for _, s := range all {
		uses[s.number]++
	}
	var lines strings.Builder
	for _, s := range all {
		fmt.Fprintf(&lines, "\n  %d  %.64q  %d × %d × %d", s.number, s.description, s.columns, s.rows, s.frames*len(s.slices))
		if uses[s.number] > 1 {
			fmt.Fprintf(&lines, "  (--series %.64q)", s.uid)
		}
	}
	return lines.String()
}

package report

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/internal/files/casename"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// A Folder is a Source of another program's paths, which [track.Judge] scores. A case's file has the case's name and
// the extension of any path format: s01.vtp or s01.mrk.json for cases/s01.npz.
type Folder struct {
	dir     string
	files   map[string][]string // the names in dir, by their stem
	options []pathfile.Option
}

// OpenFolder lists the path files in a folder, which must have some. The options are for reading them.
func OpenFolder(dir string, options ...pathfile.Option) (*Folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir, map[string][]string{}, options}
	for _, entry := range entries {
		name := entry.Name()
		if stem, ok := pathfile.Stem(name); ok && !entry.IsDir() && !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, ".doubts.mrk.json") {
			f.files[stem] = append(f.files[stem], name)
		}
	}
	if len(f.files) == 0 {
		return nil, fmt.Errorf("%s holds no path files; their names end in one of %s", dir, strings.Join(pathfile.ReadExtensions(), ", "))
	}
	return f, nil
}

func stemOf(caseName string) string {
	name := casename.Of(caseName)
	if strings.EqualFold(filepath.Ext(name), ".npz") {
		return name[:len(name)-len(".npz")]
	}
	return name
}

// Match returns the folder's files that belong to the named cases, and the names of those that belong to none.
// Two cases of one name are an error, since no file could be told to be of either.
func (f *Folder) Match(cases []string) (used, unused []string, err error) {
	owners := map[string]string{}
	for _, name := range cases {
		if other, taken := owners[stemOf(name)]; taken {
			return nil, nil, fmt.Errorf("the cases %s and %s have one name, so a path cannot be matched to either; rename one, or score them apart", other, name)
		}
		owners[stemOf(name)] = name
	}
	for _, stem := range slices.Sorted(maps.Keys(f.files)) {
		for _, name := range f.files[stem] {
			if _, owned := owners[stem]; owned {
				used = append(used, filepath.Join(f.dir, name))
			} else {
				unused = append(unused, name)
			}
		}
	}
	return used, unused, nil
}

// Name returns [track.Given].
func (*Folder) Name() track.Method { return track.Given }

// Evaluate reads and judges a case's path. Its errors name the file without its folder, since a report shows them.
func (f *Folder) Evaluate(ctx context.Context, c *volume.Case) ([]track.Path, error) {
	if c == nil {
		return nil, c.Validate() // which says so
	}
	stem := stemOf(c.Name)
	names := f.files[stem]
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s has no path file: add %s.csv, or that name in another path format", c.Name, stem)
	case len(names) > 1:
		return nil, fmt.Errorf("%s has several path files, %s: keep one", c.Name, strings.Join(names, " and "))
	}
	file := filepath.Join(f.dir, names[0])
	points, err := pathfile.ReadOne(file, f.options...)
	if err != nil {
		return nil, errors.New(withoutFolder(err.Error(), file))
	}
	paths, err := track.Judge(ctx, c, points)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", names[0], err)
	}
	return paths, nil
}

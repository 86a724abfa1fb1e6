package volume

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/clew/clew/internal/files/npz"
)

// Array returns one of Arrays, or an error that names the case if it has no such array of finite values.
func (c *Case) Array(name string) ([]float32, error) {
	array, found := c.Arrays[name]
	return array, c.named(func() error {
		switch i := slices.IndexFunc(array, func(v float32) bool { return !finite(v) }); {
		case !found:
			return fmt.Errorf("it has no array %q of the image's shape, only %q", name, slices.Sorted(maps.Keys(c.Arrays)))
		case len(array) != c.Shape.Len():
			return fmt.Errorf("%s has %d values, but shape %v needs %d", name, len(array), c.Shape, c.Shape.Len())
		case i >= 0:
			return fmt.Errorf("%s holds %v at voxel (z,y,x) %v; every value must be finite", name, array[i], c.Shape.Voxel(i))
		}
		return nil
	})
}

// isOwnName reports whether a case file gives the name a meaning.
func (c *Case) isOwnName(name string) bool {
	return slices.Contains(listNames, name) || name == "format_version" || name == detailName ||
		slices.ContainsFunc(c.floatArrays(), func(a floatArray) bool { return a.name == name }) ||
		slices.ContainsFunc(c.maskArrays(), func(a maskArray) bool { return a.name == name }) ||
		slices.ContainsFunc(c.records(), func(r record) bool { return r.name == name })
}

func (r caseReader) arrays() error {
	for _, name := range r.archive.Names() {
		if shape, _ := r.archive.Shape(name); r.c.isOwnName(name) || !slices.Equal(shape, r.c.Shape[:]) || !arrayName.MatchString(name) {
			continue
		}
		_, array, err := npz.Read(r.archive, name, func(v float64) float32 { return float32(v) })
		if err != nil {
			return err
		}
		if r.c.Arrays == nil {
			r.c.Arrays = map[string][]float32{}
		}
		r.c.Arrays[name] = array
	}
	return nil
}

var arrayName = regexp.MustCompile(`^[\w.-]+$`)

func (c *Case) arrayEntries() (entries []npz.Entry, err error) {
	for _, name := range slices.Sorted(maps.Keys(c.Arrays)) {
		if c.isOwnName(name) || !arrayName.MatchString(name) || len(c.Arrays[name]) != c.Shape.Len() {
			return nil, fmt.Errorf("the array %q needs a value for each voxel, and a name of letters, digits and _.- that a case does not use itself", name)
		}
		entries = append(entries, npz.Entry{Name: name, Shape: c.Shape[:], Data: c.Arrays[name]})
	}
	return entries, nil
}

package volume

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/memory"
)

const (
	// maxListValues bounds each array of a case that is not a volume.
	maxListValues = 1 << 24
	// caseVoxelBytes is what reading a Case takes for each voxel: four float32 arrays, three masks, and one to validate them.
	caseVoxelBytes = 20
)

// listNames are the arrays of a case that are not volumes.
var listNames = []string{"affine", "start_coord", "end_coord", "end_offsets", "mask_voxel_mm", "local_peaks", "centerline", detailOriginName}

// ReadCase reads and validates the .npz case file at path. Its arrays may have any real dtype, byte order and
// memory order; others of the image's shape become its Arrays, and the rest are ignored.
func ReadCase(path string) (*Case, error) {
	archive, err := npz.Open(path)
	if err != nil {
		return nil, fmt.Errorf("case %s: %w", path, err)
	}
	defer archive.Close()

	c := &Case{Name: path, Affine: Identity()}
	r := caseReader{archive, c}
	for _, step := range []func() error{r.version, r.shapes, r.volumes, r.masks, r.arrays, r.points, r.endOffsets, r.maskVoxel, r.affine, r.records, r.detail, c.validate} {
		if err := step(); err != nil {
			return nil, fmt.Errorf("case %s: %w", path, err)
		}
	}
	c.orientCenterline()
	return c, nil
}

// A caseReader fills a case from an archive, a group of arrays at a time.
type caseReader struct {
	archive *npz.Archive
	c       *Case
}

func (r caseReader) version() error {
	if !r.archive.Has("format_version") {
		return nil
	}
	if err := r.checkLists("format_version"); err != nil {
		return err
	}
	_, v, err := r.archive.Float64("format_version")
	switch {
	case err != nil:
		return err
	case len(v) != 1 || v[0] != math.Floor(v[0]) || v[0] < 0:
		return fmt.Errorf("format_version must be one whole number, such as %d", caseFormatVersion)
	case v[0] > caseFormatVersion:
		return fmt.Errorf("format_version %v is newer than version %d, which this Clew reads; upgrade Clew", v[0], caseFormatVersion)
	}
	return nil
}

// shapes checks what the arrays' headers claim, so that a bad file is refused before any of it is unpacked.
func (r caseReader) shapes() error {
	if err := r.checkLists(listNames...); err != nil {
		return err
	}
	var names []string
	for _, a := range r.c.floatArrays() {
		names = append(names, a.name)
	}
	for _, m := range r.c.maskArrays() {
		if !m.optional || r.archive.Has(m.name) {
			names = append(names, m.name)
		}
	}
	for i, name := range names {
		shape, err := r.archive.Shape(name)
		if err != nil {
			return err
		}
		switch {
		case len(shape) != 3:
			return fmt.Errorf("%s has shape %v, but must have three axes", name, shape)
		case i == 0:
			r.c.Shape = Shape(shape)
		case Shape(shape) != r.c.Shape:
			return fmt.Errorf("%s has shape %v, but %s has shape %v", name, shape, names[0], r.c.Shape)
		}
	}
	if err := memory.CheckFits(caseVoxelBytes * r.c.Shape.Len()); err != nil {
		return fmt.Errorf("shape %v: %w", r.c.Shape, err)
	}
	return nil
}

// checkLists bounds the size of those of the named arrays that the file has.
func (r caseReader) checkLists(names ...string) error {
	for _, name := range names {
		if !r.archive.Has(name) {
			continue
		}
		shape, err := r.archive.Shape(name)
		if err != nil {
			return err
		}
		if n, _ := dtype.Count(shape); n > maxListValues {
			return fmt.Errorf("%s has shape %v, which is more than the limit of %d values", name, shape, maxListValues)
		}
	}
	return nil
}

func (r caseReader) volumes() (err error) {
	for _, a := range r.c.floatArrays() {
		_, *a.data, err = npz.Read(r.archive, a.name, func(v float64) float32 {
			if a.geodesic && v > math.MaxFloat32 {
				v = math.Inf(-1) // shortest-path libraries mark what they cannot reach with +inf
			}
			return float32(v)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r caseReader) masks() (err error) {
	for _, m := range r.c.maskArrays() {
		if m.optional && !r.archive.Has(m.name) {
			continue
		}
		hasNaN := false
		_, *m.data, err = npz.Read(r.archive, m.name, func(v float64) bool {
			hasNaN = hasNaN || math.IsNaN(v)
			return v != 0
		})
		if err != nil {
			return err
		}
		if hasNaN {
			return fmt.Errorf("%s holds NaN; a mask is 0 outside and any other number inside", m.name)
		}
	}
	return nil
}

func (r caseReader) points() (err error) {
	if r.c.Start, err = r.voxel("start_coord"); err != nil {
		return err
	}
	if r.c.End, err = r.voxel("end_coord"); err != nil {
		return err
	}
	peaks, err := r.rows("local_peaks")
	if err != nil {
		return err
	}
	for _, p := range peaks {
		r.c.Peaks = append(r.c.Peaks, p.Voxel())
	}
	if r.archive.Has("centerline") {
		r.c.Centerline, err = r.rows("centerline")
	}
	return err
}

func (r caseReader) voxel(name string) (Voxel, error) {
	rows, err := r.rows(name)
	if err != nil {
		return Voxel{}, err
	}
	if len(rows) != 1 {
		return Voxel{}, fmt.Errorf("%s holds %d positions, but must be one (z,y,x)", name, len(rows))
	}
	return rows[0].Voxel(), nil
}

// rows reads an array of shape (N, 3), or (3) as one row.
func (r caseReader) rows(name string) ([]Point, error) {
	shape, data, err := r.archive.Float64(name)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	if len(shape) == 0 || len(shape) > 2 || shape[len(shape)-1] != 3 {
		return nil, fmt.Errorf("%s has shape %v, but each position must be a row of three numbers, (z,y,x)", name, shape)
	}
	var points []Point
	for row := range slices.Chunk(data, 3) {
		if !finite(row[0]) || !finite(row[1]) || !finite(row[2]) {
			return nil, fmt.Errorf("%s holds the position %v, which is not finite", name, row)
		}
		points = append(points, Point(row))
	}
	return points, nil
}

func (r caseReader) affine() error {
	if !r.archive.Has("affine") {
		return nil
	}
	shape, data, err := r.archive.Float64("affine")
	if err != nil {
		return err
	}
	if !slices.Equal(shape, []int{4, 4}) {
		return fmt.Errorf("affine has shape %v, but must have shape [4 4]", shape)
	}
	for row := range r.c.Affine {
		copy(r.c.Affine[row][:], data[4*row:])
	}
	return nil
}

func (r caseReader) endOffsets() error {
	if !r.archive.Has("end_offsets") {
		return nil
	}
	rows, err := r.rows("end_offsets")
	if err == nil && len(rows) != 2 {
		return fmt.Errorf("end_offsets has %d rows, but must have one for the start and one for the end", len(rows))
	}
	copy(r.c.EndOffsets[:], rows)
	return err
}

func (r caseReader) maskVoxel() error {
	if !r.archive.Has("mask_voxel_mm") {
		return nil
	}
	_, values, err := r.archive.Float64("mask_voxel_mm")
	if err != nil {
		return err
	}
	if len(values) != 1 {
		return fmt.Errorf("mask_voxel_mm holds %d numbers, but must be one", len(values))
	}
	r.c.MaskVoxelMM = values[0]
	return nil
}

func (r caseReader) records() error {
	for _, record := range r.c.records() {
		if !r.archive.Has(record.name) {
			continue
		}
		text, err := r.archive.Text(record.name)
		if err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(text), record.value); err != nil {
			return fmt.Errorf("%s is not the expected JSON %s: %w", record.name, record.jsonType, err)
		}
	}
	return nil
}

// orientCenterline makes the centreline run from Start to End, if it runs the other way.
func (c *Case) orientCenterline() {
	if len(c.Centerline) == 0 {
		return
	}
	apart := func(p Point, v Voxel) (squared float64) {
		for axis := range p {
			squared += (p[axis] - float64(v[axis])) * (p[axis] - float64(v[axis]))
		}
		return squared
	}
	first, last := c.Centerline[0], c.Centerline[len(c.Centerline)-1]
	if apart(last, c.Start)+apart(first, c.End) < apart(first, c.Start)+apart(last, c.End) {
		slices.Reverse(c.Centerline)
	}
}

package pathfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/clew/clew/volume"
)

const (
	trkMagic       = "TRACK"
	trkHeaderBytes = 1000
)

// A trkHeader places points that are stored in millimetres from the outer corner of the first voxel, along the
// axes that VoxelOrder names.
type trkHeader struct {
	Magic      [6]byte
	Dims       [3]int16
	VoxelMM    [3]float32
	_          [3]float32
	Scalars    int16 // numbers after each point
	_          [200]byte
	Properties int16 // numbers after each track
	_          [200]byte
	VoxToRAS   [4][4]float32
	_          [444]byte
	VoxelOrder [4]byte
	_          [36]byte
	Count      int32 // 0 if not recorded
	Version    int32
	Size       int32
}

func (h *trkHeader) affine() (a volume.Affine) {
	for i, row := range h.VoxToRAS {
		for j, x := range row {
			a[i][j] = float64(x)
		}
	}
	return a
}

// newTRKHeader also reports whether every reader will find that VoxelOrder agrees with VoxToRAS.
func newTRKHeader(g grid) (h trkHeader, sure bool) {
	h.Version, h.Size, h.VoxToRAS[3][3] = 2, trkHeaderBytes, 1
	copy(h.Magic[:], trkMagic)
	for i, row := range g.affine[:3] {
		h.Dims[i], h.VoxelMM[i] = int16(g.dims[i]), float32(g.affine.SpacingMM()[2-i])
		for j, x := range row {
			h.VoxToRAS[i][j] = float32(x)
		}
	}
	r, _ := rotationOf(h.affine())
	codes, sure := r.axisCodes()
	copy(h.VoxelOrder[:], codes[:])
	return h, sure
}

func readTRKHeader(r io.Reader) (h trkHeader, order binary.ByteOrder, err error) {
	b := make([]byte, trkHeaderBytes)
	n, err := io.ReadFull(r, b)
	if !strings.HasPrefix(trkMagic, string(b[:min(n, len(trkMagic))])) {
		return h, nil, errors.New(`not a TrackVis file: it does not start with "TRACK"`)
	} else if err != nil {
		return h, nil, err
	}
	if order = binary.LittleEndian; order.Uint32(b[trkHeaderBytes-4:]) != trkHeaderBytes {
		order = binary.BigEndian
	}
	_, err = binary.Decode(b, order, &h)
	switch {
	case err != nil:
	case h.Size != trkHeaderBytes:
		err = fmt.Errorf("the header is damaged: hdr_size is not %d in either byte order", trkHeaderBytes)
	case h.Version < 1 || h.Version > 3:
		err = fmt.Errorf("version is %d; want 1, 2 or 3", h.Version)
	case h.Scalars < 0 || h.Properties < 0 || h.Count < 0:
		err = fmt.Errorf("the header is damaged: it counts %d scalars, %d properties and %d tracks", h.Scalars, h.Properties, h.Count)
	}
	return h, order, err
}

// fromWorld maps RAS to stored coordinates, for a header whose VoxelOrder agrees with VoxToRAS.
func (h *trkHeader) fromWorld() (m volume.Affine) {
	a := h.affine()
	origin := a.ToVoxel(volume.World{})
	a[0][3], a[1][3], a[2][3] = 0, 0, 0
	for i, size := range h.VoxelMM {
		m[i][3] = (origin[2-i] + 0.5) * float64(size)
		for j, unit := range []volume.World{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
			m[i][j] = a.ToVoxel(unit)[2-i] * float64(size)
		}
	}
	return m
}

// toWorld maps stored coordinates to RAS as nibabel does, since most such files come from it.
func (h *trkHeader) toWorld(warn func(string)) (m volume.Affine, err error) {
	a := h.affine()
	if h.Version == 1 || a[3][3] == 0 {
		warn("the header has no vox_to_ras, so the points are in voxels and will not lie on the scan; save the file again with a reference scan")
		a = volume.Identity()
	}
	r, ok := rotationOf(a)
	if !ok {
		return m, errors.New("vox_to_ras is singular or not finite")
	}
	order := strings.ToUpper(string(bytes.TrimRight(h.VoxelOrder[:], "\x00 ")))
	if order == "" {
		warn("the header has no voxel_order; taking it as LPS, as TrackVis does")
		order = "LPS"
	}
	if len(order) != 3 || !strings.ContainsAny(order, "RL") || !strings.ContainsAny(order, "AP") || !strings.ContainsAny(order, "SI") {
		return m, fmt.Errorf("voxel_order is %q; want three letters such as RAS or LPS", order)
	}
	codes, _ := r.axisCodes()
	swapped := false
	for row := range 3 {
		m[row][3] = a[row][3]
	}
	for i := range 3 {
		worldAxis := strings.IndexByte(axisLetters, order[i]) / 2
		j := bytes.IndexAny(codes[:], axisLetters[2*worldAxis:][:2])
		swapped = swapped || i != j
		sizeMM := float64(h.VoxelMM[j])
		if sizeMM <= 0 || !plausible(sizeMM) {
			return m, fmt.Errorf("voxel_size is %v; want three positive numbers", h.VoxelMM)
		}
		scale, shift := 1/sizeMM, -0.5 // voxel index i is scale × stored coordinate j + shift
		if order[i] != codes[j] {
			if h.Dims[i] < 1 {
				return m, fmt.Errorf("dim is %v, so voxel_order %s cannot be mirrored into the %s of vox_to_ras", h.Dims, order, codes[:])
			}
			scale, shift = -scale, float64(h.Dims[i])-0.5
		}
		for row := range 3 {
			m[row][j] = a[row][i] * scale
			m[row][3] += a[row][i] * shift
		}
	}
	if swapped {
		warn(fmt.Sprintf("voxel_order %s swaps the axes of vox_to_ras, which is %s; reading it as nibabel does, though programs differ", order, codes[:]))
	}
	return m, nil
}

func apply(m *volume.Affine, p volume.World) (q volume.World) {
	for i := range q {
		q[i] = m[i][0]*p[0] + m[i][1]*p[1] + m[i][2]*p[2] + m[i][3]
	}
	return q
}

package run

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/clew/clew/internal/files/casename"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// A Fingerprint tells a case by its contents. Its name is only for messages.
type Fingerprint struct {
	Name string            `json:"name"`
	Sums map[string]uint32 `json:"crc32c"`
}

// Fingerprints returns one for each case.
func Fingerprints(cases []*volume.Case) (all []Fingerprint) {
	table := crc32.MakeTable(crc32.Castagnoli)
	for _, c := range cases {
		p, f := c.Preparation, Fingerprint{casename.Of(c.Name), map[string]uint32{}}
		for name, data := range map[string][]byte{
			"shape": voxelBytes(volume.Voxel(c.Shape)), "affine": memory.As[byte](c.Affine[:]),
			"image": memory.As[byte](c.Image), "wall_map": memory.As[byte](c.Wall), "seg": memory.As[byte](c.Seg),
			"gdt_start": memory.As[byte](c.GeodesicStart), "gdt_end": memory.As[byte](c.GeodesicEnd),
			"local_peaks": voxelBytes(c.Peaks...), "start_coord": voxelBytes(c.Start), "end_coord": voxelBytes(c.End),
			"centerline": memory.As[byte](c.Centerline), "lumen": memory.As[byte](c.Lumen),
			"preparation": fmt.Append(nil, p.SpacingMM, p.Window, p.WallFilter, p.WallRange),
		} {
			f.Sums[name] = crc32.Checksum(data, table)
		}
		for name, array := range c.Arrays {
			f.Sums[name] = crc32.Checksum(memory.As[byte](array), table)
		}
		all = append(all, f)
	}
	return all
}

func voxelBytes(voxels ...volume.Voxel) []byte {
	var flat []int32
	for _, v := range voxels {
		flat = append(flat, int32(v[0]), int32(v[1]), int32(v[2]))
	}
	return memory.As[byte](flat)
}

// changed names the parts in which another case differs.
func (f Fingerprint) changed(other Fingerprint) (parts []string) {
	for name, sum := range f.Sums {
		if other.Sums[name] != sum {
			parts = append(parts, name)
		}
	}
	slices.Sort(parts)
	return parts
}

// Match returns, for each case that was, the index of one with the same contents now, or -1.
func Match(was, now []Fingerprint) (places []int) {
	taken := make([]bool, len(now))
	for _, f := range was {
		place := -1
		for i := 0; i < len(now) && place < 0; i++ {
			if !taken[i] && f.changed(now[i]) == nil {
				place, taken[i] = i, true
			}
		}
		places = append(places, place)
	}
	return places
}

// Differences says how the cases of a kind differ from those that a run had.
func Differences(kind string, was, now []Fingerprint) (found []string) {
	places := Match(was, now)
	var added []Fingerprint
	for i, f := range now {
		if !slices.Contains(places, i) {
			added = append(added, f)
		}
	}
	for i, f := range was {
		if places[i] >= 0 {
			continue
		}
		if j := slices.IndexFunc(added, func(a Fingerprint) bool { return a.Name == f.Name }); j >= 0 {
			found = append(found, fmt.Sprintf("%s %s has changed in %s", kind, f.Name, strings.Join(f.changed(added[j]), ", ")))
			added = slices.Delete(added, j, j+1)
		} else {
			found = append(found, fmt.Sprintf("%s %s was in the run, and is not given now", kind, f.Name))
		}
	}
	for _, f := range added {
		found = append(found, fmt.Sprintf("%s %s was not in the run", kind, f.Name))
	}
	return found
}

// InOrderOf returns the same cases in the order that they had: renaming their files can change it.
func InOrderOf(was, now []Fingerprint, cases []*volume.Case) (ordered []*volume.Case) {
	for _, i := range Match(was, now) {
		ordered = append(ordered, cases[i])
	}
	return ordered
}

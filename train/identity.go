package train

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/clew/clew/internal/files/casename"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// An identity is what decides a run's results, and so must not change when it is resumed.
type identity struct {
	Config  string        `json:"config"`         // TOML
	Terms   []string      `json:"terms"`          // the names of Config.Terms
	Init    string        `json:"init,omitempty"` // tells Config.Init by its weights
	Cases   []fingerprint `json:"cases"`
	HeldOut []fingerprint `json:"held_out"`
}

func identify(c Config, cases, heldOut []*volume.Case) (identity, error) {
	text, err := toml.Marshal(c)
	id := identity{Config: string(text), Init: sumOfWeights(c.Init), Cases: fingerprints(cases), HeldOut: fingerprints(heldOut)}
	for _, term := range c.Terms {
		id.Terms = append(id.Terms, term.Name)
	}
	return id, err
}

// differences says how a run that is asked for differs from the one that was begun.
func (now identity) differences(was identity) ([]string, error) {
	found, err := settingDifferences(was.Config, now.Config)
	if !slices.Equal(was.Terms, now.Terms) {
		found = append(found, fmt.Sprintf("the added reward terms were %q, and are now %q", was.Terms, now.Terms))
	}
	if now.Init != "" && now.Init != was.Init { // to resume, it need not be named again
		found = append(found, "the run did not start from this policy")
	}
	return slices.Concat(found, caseDifferences("case", was.Cases, now.Cases), caseDifferences("held-out case", was.HeldOut, now.HeldOut)), err
}

func settingDifferences(wasText, nowText string) (found []string, err error) {
	was, err := settings(wasText)
	if err != nil {
		return nil, fmt.Errorf("the run's settings: %w", err)
	}
	now, err := settings(nowText)
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if before, ok := was[key]; ok && before != now[key] {
			found = append(found, fmt.Sprintf("%s was %s, and is now %s", key, before, now[key]))
		}
	}
	return found, err
}

// settings returns those of a config file that bear on the results, by names such as "[ppo] gamma".
func settings(text string) (map[string]string, error) {
	c, err := decodeConfig(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	if err := c.checkRanges(); err != nil {
		return nil, err
	}
	complete, err := toml.Marshal(c.resolved())
	if err != nil {
		return nil, err
	}
	var tree map[string]any
	if err := toml.Unmarshal(complete, &tree); err != nil {
		return nil, err
	}
	flat := map[string]string{}
	for name, value := range tree {
		if table, isTable := value.(map[string]any); !isTable {
			flat[name] = fmt.Sprint(value)
		} else if name == "ppo" || name == c.Rules {
			for key, value := range table {
				flat[fmt.Sprintf("[%s] %s", name, key)] = fmt.Sprint(value)
			}
		}
	}
	delete(flat, "checkpoint_every")
	return flat, nil
}

// A fingerprint tells a case by its contents. Its name is only for messages.
type fingerprint struct {
	Name string            `json:"name"`
	Sums map[string]uint32 `json:"crc32c"`
}

func fingerprints(cases []*volume.Case) (all []fingerprint) {
	table := crc32.MakeTable(crc32.Castagnoli)
	for _, c := range cases {
		p, f := c.Preparation, fingerprint{casename.Of(c.Name), map[string]uint32{}}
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
func (f fingerprint) changed(other fingerprint) (parts []string) {
	for name, sum := range f.Sums {
		if other.Sums[name] != sum {
			parts = append(parts, name)
		}
	}
	slices.Sort(parts)
	return parts
}

// match returns, for each case that was, the index of one with the same contents now, or -1.
func match(was, now []fingerprint) (places []int) {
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

func caseDifferences(kind string, was, now []fingerprint) (found []string) {
	places := match(was, now)
	var added []fingerprint
	for i, f := range now {
		if !slices.Contains(places, i) {
			added = append(added, f)
		}
	}
	for i, f := range was {
		if places[i] >= 0 {
			continue
		}
		if j := slices.IndexFunc(added, func(a fingerprint) bool { return a.Name == f.Name }); j >= 0 {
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

// inOrderOf returns the same cases in the order that they had: renaming their files can change it.
func inOrderOf(was, now []fingerprint, cases []*volume.Case) (ordered []*volume.Case) {
	for _, i := range match(was, now) {
		ordered = append(ordered, cases[i])
	}
	return ordered
}

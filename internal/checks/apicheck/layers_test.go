package apicheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// layers is the order of the module, from the top. A package lies in the layer whose name is the longest start of its
// own, and may import only that layer and those below. So the top-level internal imports nothing public, except as it
// is placed here. Within a layer, what is under an internal folder may not import that folder's owner.
var layers = []string{
	"internal/checks", "internal/gpu/gpucheck", "examples", "cmd",
	"train",
	"track/cohort", "track/report", "track/fodf", "track", "track/score", "track/pathfile",
	"agent", "env", "cluster",
	"ops/expr", "ops",
	"internal/gpu/gputest", "graph/cuda", "graph",
	"volume/phantom", "volume/prepare",
	"volume/internal/wallmap", "internal/testkit", "internal/picture", "internal/imaging", // these work on volume's types
	"volume",
	"internal",
}

// layerOf returns the index in layers of one of the module's packages, or -1.
func layerOf(importPath string) int {
	best := -1
	for i, layer := range layers {
		if strings.HasPrefix(importPath+"/", module+"/"+layer+"/") && (best < 0 || len(layer) > len(layers[best])) {
			best = i
		}
	}
	return best
}

// upward returns each import of a higher layer, and each package that is in none.
func (g importGraph) upward() (found []string) {
	for _, from := range slices.Sorted(maps.Keys(g)) {
		if layerOf(from) < 0 {
			found = append(found, short(from)+" has no place in layers")
		}
		for _, to := range slices.Compact(slices.Sorted(slices.Values(g[from]))) {
			layer, isOwner := layerOf(to), strings.HasPrefix(from, to+"/internal/")
			if layer >= 0 && layer < layerOf(from) || layer == layerOf(from) && isOwner {
				found = append(found, short(from)+" → "+short(to))
			}
		}
	}
	return found
}

// unshared returns the packages of the top-level internal that have one user, which is a top-level folder or another
// package of internal. A program, or a package of tests, has none.
func (g importGraph) unshared() (found []string) {
	users := map[string]map[string]bool{}
	for from, imports := range g {
		user, _ := folderOf(from)
		if user == "internal" {
			user = short(from)
		}
		for _, to := range imports {
			if rest, shared := strings.CutPrefix(to, module+"/internal/"); shared && !isInternal(rest) && to != from {
				if users[to] == nil {
					users[to] = map[string]bool{}
				}
				users[to][user] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		if only := slices.Collect(maps.Keys(users[name])); len(only) == 1 {
			found = append(found, fmt.Sprintf("%s belongs under %s/internal", short(name), only[0]))
		}
	}
	return found
}

func TestNoImportPointsUp(t *testing.T) {
	assert.Empty(t, readImports(t, false).upward())
}

func TestWhatIsInTheTopInternalIsShared(t *testing.T) {
	assert.Empty(t, readImports(t, true).unshared())
}

func TestAnImportOfAHigherLayerIsFound(t *testing.T) {
	for chain, want := range map[string]string{
		"track/fodf track track/internal/lanes graph graph/internal/plan internal/simd internal/memory": "",

		"volume/prepare internal/imaging/mask volume": "",
		"train internal/checkpoint agent":             "internal/checkpoint → agent",
		"internal/files/npz volume":                   "internal/files/npz → volume",
		"internal/picture track/score":                "internal/picture → track/score",
		"volume internal/imaging/mask":                "volume → internal/imaging/mask",
		"graph/internal/plan graph":                   "graph/internal/plan → graph",
		"track/score track":                           "track/score → track",
		"graphs graph":                                "graphs has no place in layers",
	} {
		assert.Equal(t, want, strings.Join(graphOf(chain).upward(), "; "), chain)
	}
}

func TestAPackageWithOneUserIsFound(t *testing.T) {
	for want, chains := range map[string][]string{
		"": {"train internal/a internal/a/internal/b", "track internal/a"},
		"internal/a belongs under track/internal":      {"track internal/a", "track/fodf internal/a"},
		"internal/b belongs under internal/a/internal": {"train internal/a internal/b", "track internal/a"},
	} {
		assert.Equal(t, want, strings.Join(graphOf(chains...).unshared(), "; "), chains)
	}
}

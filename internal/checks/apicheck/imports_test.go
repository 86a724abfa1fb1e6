package apicheck

import (
	"fmt"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mayReach holds, for each top-level folder, the others that its packages may import, directly or through others.
// It keeps apart some that the order of layers alone would not. A package of internal counts as a part of each importer.
var mayReach = map[string][]string{
	"volume":   {},
	"graph":    {},
	"ops":      {"graph"},
	"cluster":  {"graph"},
	"env":      {"ops", "graph", "volume"},
	"agent":    {"env", "ops", "graph", "volume"},
	"train":    {"agent", "env", "cluster", "ops", "graph", "volume"},
	"track":    {"agent", "env", "cluster", "ops", "graph", "volume"},
	"cmd":      {"train", "track", "agent", "env", "cluster", "ops", "graph", "volume"},
	"examples": {"cmd", "train", "track", "agent", "env", "cluster", "ops", "graph", "volume"},
}

// The folders that other people import for their own models stay free of what the command line needs.
var (
	leanFolders  = []string{"graph", "ops", "env"}
	heavyImports = regexp.MustCompile(`spf13/|toml|progressbar|gonum\.org/v1/plot|sbinet/gg|golang\.org/x/term`)
)

// An importGraph holds what each of the module's packages imports.
type importGraph map[string][]string

// readImports takes in files whatever their build tags.
func readImports(t *testing.T, withTests bool) importGraph {
	positions, g := token.NewFileSet(), importGraph{}
	for importPath, files := range parseModule(t, positions) {
		g[importPath] = nil
		for _, file := range files {
			if !withTests && strings.HasSuffix(positions.File(file.Pos()).Name(), "_test.go") {
				continue
			}
			for _, spec := range file.Imports {
				imported, err := strconv.Unquote(spec.Path.Value)
				require.NoError(t, err)
				g[importPath] = append(g[importPath], imported)
			}
		}
	}
	return g
}

// graphOf makes a graph from chains of names, in which each imports the next.
func graphOf(chains ...string) importGraph {
	g := importGraph{}
	for _, chain := range chains {
		packages := strings.Fields(chain)
		for i, name := range packages {
			if !strings.Contains(name, ".") {
				packages[i] = module + "/" + name
			}
			if i > 0 {
				g[packages[i-1]] = append(g[packages[i-1]], packages[i])
			}
		}
	}
	return g
}

func short(importPath string) string { return strings.TrimPrefix(importPath, module+"/") }

// folderOf returns the top-level folder of one of the module's packages, which is "." for the module's root.
func folderOf(importPath string) (folder string, ours bool) {
	if importPath == module {
		return ".", true
	}
	rest, ours := strings.CutPrefix(importPath, module+"/")
	folder, _, _ = strings.Cut(rest, "/")
	return folder, ours
}

// violations returns the shortest chain of imports to each thing that a package must not reach.
func (g importGraph) violations() (found []string) {
	for _, from := range slices.Sorted(maps.Keys(g)) {
		home, _ := folderOf(from)
		if home == "internal" {
			continue
		}
		if _, placed := mayReach[home]; !placed {
			found = append(found, fmt.Sprintf("%s has no place in mayReach", short(from)))
			continue
		}
		chains := map[string]string{from: short(from)}
		for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
			for _, to := range g[queue[0]] {
				if chains[to] != "" {
					continue
				}
				chains[to] = chains[queue[0]] + " → " + short(to)
				switch folder, ours := folderOf(to); {
				case ours && (folder == home || folder == "internal" || slices.Contains(mayReach[home], folder)):
					queue = append(queue, to)
				case ours || slices.Contains(leanFolders, home) && heavyImports.MatchString(to):
					found = append(found, chains[to])
				}
			}
		}
	}
	return found
}

func TestEachFolderReachesOnlyWhatItMay(t *testing.T) {
	g := readImports(t, false)
	require.Contains(t, g[module+"/graph/cuda"], "gorgonia.org/cu", "files under build tags must count")
	require.NotContains(t, g[module+"/graph"], "github.com/stretchr/testify/require", "tests must not count")
	assert.Empty(t, g.violations())
}

func TestAnImportTheWrongWayIsFound(t *testing.T) {
	for chain, want := range map[string]string{
		"cmd/clew train cluster graph":                 "",
		"track/fodf track internal/picture volume":     "",
		"train gonum.org/v1/plot":                      "",
		"train track/score":                            "train → track/score",
		"track train":                                  "track → train",
		"env agent":                                    "env → agent",
		"env cluster":                                  "env → cluster",
		"cluster ops":                                  "cluster → ops",
		"graph/cuda volume":                            "graph/cuda → volume",
		"volume/internal/nrrd graph":                   "volume/internal/nrrd → graph",
		"graph internal/a internal/b ops":              "graph → internal/a → internal/b → ops",
		"ops github.com/spf13/pflag":                   "ops → github.com/spf13/pflag",
		"env internal/picture gonum.org/v1/plot/vg":    "env → internal/picture → gonum.org/v1/plot/vg",
		"graph github.com/pelletier/go-toml/v2":        "graph → github.com/pelletier/go-toml/v2",
		"env volume github.com/schollz/progressbar/v3": "env → volume → github.com/schollz/progressbar/v3",
		"viewer graph":                                 "viewer has no place in mayReach",
	} {
		assert.Equal(t, want, strings.Join(graphOf(chain).violations(), "; "), chain)
	}
}

//go:build !noasm && !windows

package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

type page struct {
	name   string // from the module's root
	prose  string // all but the blocks
	blocks []block
}

type block struct {
	place            string // of the first line of code, as file:line
	language, code   string
	marker, argument string // as in "file" and "trace.json"
}

var (
	fence   = regexp.MustCompile("(?ms)^(?: *<!--((?:[^-]|-[^-]|--[^>])*)-->\n)? *```([^\n]*)\n(.*?)^ *```$")
	marker  = regexp.MustCompile(`(?s)^\s*(not run|needs|file|assumes):\s*(\S.*?)\s*$`)
	unfound = regexp.MustCompile("(?m)^\\s*(```|~~~|<!--\\s*(not run|needs|file|assumes)\\b).*")
)

func parsePage(name, text string) (page, error) {
	p := page{name: name, prose: fence.ReplaceAllString(text, "")}
	if stray := unfound.FindString(p.prose); stray != "" {
		return p, fmt.Errorf("%s: %q belongs to no block; a block has at most one marker, on the line before it", name, stray)
	}
	for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		b := block{
			place:    fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:at[6]], "\n")),
			language: text[at[4]:at[5]], code: text[at[6]:at[7]],
		}
		if at[2] >= 0 {
			m := marker.FindStringSubmatch(text[at[2]:at[3]])
			if m == nil || m[1] == "needs" && m[2] != "mpi" {
				return p, fmt.Errorf("%s: unknown marker %q", b.place, text[at[2]:at[3]])
			}
			b.marker, b.argument = m[1], m[2]
		}
		if !slices.Contains([]string{"sh", "go", "toml", "json", "text"}, b.language) && b.marker != "not run" {
			return p, fmt.Errorf("%s: a block in the language %q is not run, and has no marker that says why", b.place, b.language)
		}
		if b.language == "text" && regexp.MustCompile(`(?m)^[ $]*clew `).MatchString(b.code) {
			return p, fmt.Errorf("%s: commands belong in a sh block", b.place)
		}
		p.blocks = append(p.blocks, b)
	}
	return p, nil
}

func readPage(name string) (page, error) {
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		return page{}, err
	}
	return parsePage(name, string(text))
}

func readManual(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"README.md", "CONTRIBUTING.md", "CHANGELOG.md", "docs/*.md", "bench/README.md", "examples/README.md", "examples/*/README.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			p, err := readPage(strings.TrimPrefix(path, root+"/"))
			require.NoError(t, err)
			pages = append(pages, p)
		}
	}
	return pages
}

// sample makes a page in docs, with three single quotes for each fence.
func sample(text string) (page, error) {
	return parsePage("docs/sample.md", strings.ReplaceAll(text, "'''", "```"))
}

func TestParsingFindsBlocksAndTheirMarkers(t *testing.T) {
	p, err := sample("one\n'''sh\na\n'''\n<!-- aside -->\n\ntwo\n  <!-- not run: it needs\n--this -->\n  '''python\n  b\n  '''\n")
	require.NoError(t, err)
	assert.Equal(t, []block{
		{place: "docs/sample.md:3", language: "sh", code: "a\n"},
		{place: "docs/sample.md:11", language: "python", code: "  b\n", marker: "not run", argument: "it needs\n--this"},
	}, p.blocks)
	assert.Equal(t, "one\n\n<!-- aside -->\n\ntwo\n\n", p.prose)
}

func TestNoBlockEscapesUnmarked(t *testing.T) {
	for text, want := range map[string]string{
		"'''\nclew demo\n'''":                        "has no marker",
		"'''bash\nclew demo\n'''":                    "has no marker",
		"'''text\n$ clew demo\n'''":                  "belong in a sh block",
		"'''sh\nclew demo\n":                         "belongs to no block",
		"~~~sh\nclew demo\n~~~":                      "belongs to no block",
		"<!-- not run: x -->\n\n'''sh\ntrue\n'''":    "belongs to no block",
		"<!-- not run: -->\n'''sh\nclew demo\n'''":   "unknown marker",
		"<!-- needs: gpu -->\n'''sh\nclew demo\n'''": "unknown marker",
	} {
		_, err := sample(text)
		assert.ErrorContains(t, err, want, text)
	}
}

//go:build !noasm && !windows

package manual

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\p{Nd} _-]`)
)

// anchors names the headings as GitHub does.
func (p page) anchors() (anchors []string) {
	for _, m := range heading.FindAllStringSubmatch(p.prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return anchors
}

func (p page) resolve(target string) error {
	file, anchor, _ := strings.Cut(target, "#")
	if file != "" {
		name := path.Join(path.Dir(p.name), file)
		if strings.HasPrefix(name, "..") {
			return errors.New("it leaves the module")
		}
		_, err := os.Stat(path.Join(root, name))
		if err == nil && anchor != "" {
			p, err = readPage(name)
		}
		if err != nil {
			return err
		}
	}
	if anchor != "" && !slices.Contains(p.anchors(), anchor) {
		return fmt.Errorf("%s has no such heading", p.name)
	}
	return nil
}

func (p page) checkLinks() (all error) {
	for _, m := range link.FindAllStringSubmatch(p.prose, -1) {
		if strings.Contains(m[1], "://") {
			continue
		}
		if err := p.resolve(m[1]); err != nil {
			all = errors.Join(all, fmt.Errorf("%s: the link to %s: %w", p.name, m[1], err))
		}
	}
	return all
}

func TestLinksResolve(t *testing.T) {
	for _, p := range readManual(t) {
		assert.NoError(t, p.checkLinks())
	}
}

func TestTheReadmesTableNamesEveryPage(t *testing.T) {
	readme, err := readPage("README.md")
	require.NoError(t, err)
	var listed, present []string
	for _, m := range regexp.MustCompile(`(?m)^\| \[[^]]+\]\((docs/[^)]+)\) \|`).FindAllStringSubmatch(readme.prose, -1) {
		listed = append(listed, m[1])
	}
	for _, p := range readManual(t) {
		if path.Dir(p.name) == "docs" {
			present = append(present, p.name)
		}
	}
	assert.ElementsMatch(t, present, listed)
}

func TestABrokenLinkFails(t *testing.T) {
	for text, want := range map[string]string{
		"[a](nowhere.md)":                "no such file",
		"[a](gpu.md#nowhere)":            "docs/gpu.md has no such heading",
		"## There\n[a](#here)":           "docs/sample.md has no such heading",
		"'''sh\n# Here\n'''\n[a](#here)": "no such heading",
		"[a](../..)":                     "leaves the module",
	} {
		p, err := sample(text)
		require.NoError(t, err)
		assert.ErrorContains(t, p.checkLinks(), want, text)
	}
}

package notebook

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fromCells(sources ...string) *Notebook {
	n := &Notebook{Format: 4, Cells: []*Cell{{Type: "markdown", Source: "# Not Go"}}}
	for _, source := range sources {
		n.Cells = append(n.Cells, &Cell{Type: "code", Source: Text(source)})
	}
	return n
}

type shown = []map[string]Text

func plain(text Text) shown { return shown{{"execute_result": "", "text/plain": text}} }

func TestCellsRunAsInGophernotes(t *testing.T) {
	cells := []struct {
		source string
		want   shown
	}{
		{"import (\n\t\"fmt\"\n\tstr \"strings\"\n\t\"sort\"\n)", nil},
		{"", nil},
		{"x := 2\nunused, _ := 1, 2\nvar idle int", nil},
		{"x := fmt.Sprint(x + 1) // another type\nx + `!` // shown", plain("3!")},
		{`import "fmt"; import "os"; str.ToUpper("a")`, plain("A")},
		{"// A comment.\nfunc factorial(\n\tn int,\n) int {\n\tif n == 0 { return 1 }\n\treturn n * factorial(n-1)\n}\nfactorial(4)", plain("24")},
		{"func factorial() {}\nfactorial()", nil},
		{"func() int { return 7 }()", plain("7")},
		{"type pair struct{ a, b int }\nconst k = 3\npair{k, 4}", plain("{3 4}")},
		{"for i := 0; i < 2; i++ { fmt.Print(i) }", shown{{"stream stdout": "01"}}},
		{`fmt.Fprint(os.Stderr, "oh")`, append(shown{{"stream stderr": "oh"}}, plain("2 <nil>")...)},
		{"error(nil)", nil},
		{"import \"github.com/clew/clew/volume\"\n&volume.Case{}", shown{{"execute_result": "", "image/png": ""}}},
		{"func() (*volume.Case, error) { return nil, nil }()", shown{{"execute_result": "", "image/png": ""}}},
		// Look-alikes of what is refused.
		{"max := func(a, b int) int { return b }\nfor range []int{1} {}\nfor range `a` {}\nmax(1, *new(int))", plain("0")},
	}
	var sources []string
	for _, c := range cells {
		sources = append(sources, c.source)
	}
	n := fromCells(sources...)
	require.NoError(t, n.Run(t.Context()))
	for i, cell := range n.Code() {
		assert.Equal(t, cells[i].want, cell.Repeatable(), cells[i].source)
	}

	file := filepath.Join(t.TempDir(), "a.ipynb")
	require.NoError(t, n.Write(file))
	back, err := Read(file)
	require.NoError(t, err)
	assert.Equal(t, n, back)
}

func TestWhatGophernotesLacksIsRefused(t *testing.T) {
	for source, construct := range map[string]string{
		"func same[T any](x T) T { return x }":               "generics",
		"type box[T any] struct{ x T }":                      "generics",
		`import "slices"; slices.Sort([]int{2, 1})`:          "generics, which Sort needs",
		`import m "maps"; m.Clone(map[int]int{})`:            "generics, which Clone needs",
		`import "sync/atomic"; var p atomic.Pointer[int]`:    "generics, which Pointer needs",
		`import "unsafe"`:                                    "package unsafe",
		"func f() { goto end; end: }":                        "goto",
		`type a int; func (a) String() string { return "" }`: "new types with methods",
		`import "sync"; type a struct{ sync.Mutex }`:         "new types with methods",
		"type a interface{ M() }":                            "new types with methods",
		"for range 3 {}":                                     "range over an integer",
		"for i := range len([]int{}) { _ = i }":              "range over an integer",
		`import "strings"; for range strings.Lines("") {}`:   "range over a function",
		"min(1, 2)":                            "the builtin min",
		"f := func() int { return max(1, 2) }": "the builtin max",
		"clear([]int{1})":                      "the builtin clear",
		"p := new(3)":                          "new of an expression",
		"p := new(x)":                          "new of an expression",

		`import ("gorgonia.org/gorgonia"; "gorgonia.org/tensor")`: "a way to import Gorgonia and tensor in one cell",
	} {
		err := fromCells("x := 1", "import (\n\t\"fmt\"\n)\nfunc g() {\n}\n"+source).Run(t.Context())
		assert.EqualError(t, err, "cell-2:6: gophernotes lacks "+construct, source)
	}
}

func TestFailuresNameTheirCell(t *testing.T) {
	for source, message := range map[string]string{
		"x := )":                   "cell-2:1",
		"\nmissing + 1":            "cell-2:2: undefined: missing",
		`panic("lost")`:            "cell-2: exit status 2\npanic: lost",
		`import "os"; os.Exit(0) `: "cell-2 ended the program",

		`import "github.com/clew/clew/internal/files/atomicfile"`: "use of internal package",
	} {
		assert.ErrorContains(t, fromCells("1", source).Run(t.Context()), message)
	}
}

func TestACellThatVariesIsComparedByKindAlone(t *testing.T) {
	cell := &Cell{Outputs: []Output{
		{Type: "stream", Name: "stdout", Text: "a"}, {Type: "execute_result", Data: map[string]Text{"text/html": "b"}},
	}}
	assert.Equal(t, shown{{"stream stdout": "a"}, {"execute_result": "", "text/html": "b"}}, cell.Repeatable())
	cell.Metadata = map[string]any{"tags": []any{"varies"}}
	assert.Equal(t, shown{{"stream stdout": ""}, {"execute_result": "", "text/html": ""}}, cell.Repeatable())
}

func TestReadRefusesOtherFiles(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.ipynb")
	for _, content := range []string{"", `{"nbformat": 3}`, `{"nbformat": 4, "cells": [null]}`, `{"nbformat": 4, "cells": [{"source": 1}]}`} {
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		_, err := Read(file)
		assert.ErrorContains(t, err, file, content)
	}
}

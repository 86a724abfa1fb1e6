package apicheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mayCallData lists the files that keep a tensor alive across the call themselves.
var mayCallData = []string{"graph/internal/node/value.go"}

// unsafeCalls returns, with its mend, each call into tensor or cu that can corrupt the heap during a collection.
// It knows a method by its name and its number of arguments, so that it needs no build tags.
func unsafeCalls(positions *token.FileSet, file *ast.File) (found []string) {
	filename := strings.TrimPrefix(filepath.ToSlash(positions.File(file.Pos()).Name()), root+"/")
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		switch name, arguments := method.Sel.Name, len(call.Args); {
		case name == "Data" && arguments == 0 && !slices.Contains(mayCallData, filename):
			found = append(found, positions.Position(call.Pos()).String()+": call graph.DataOf")
		case strings.Contains(name, "Launch") && arguments >= 9:
			found = append(found, positions.Position(call.Pos()).String()+": call kernel.Launch")
		}
	}
	return found
}

func TestNoCallHidesMemoryFromTheCollector(t *testing.T) {
	positions := token.NewFileSet()
	for _, files := range parseModule(t, positions) {
		for _, file := range files {
			assert.Empty(t, unsafeCalls(positions, file))
		}
	}
}

func TestUnsafeCallsFindsEachKind(t *testing.T) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "p.go", `package p
func f() {
	n.Value().Data()
	f.Launch(1, 1, 1, 1, 1, 1, 0, stream, params)
	context.LaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, stream, params)
	graph.Data[float32](buffer)
	kernel.Launch(f, grid, block, 0, stream, a, b)
}`, 0)
	require.NoError(t, err)
	want := []string{"p.go:3:2: call graph.DataOf", "p.go:4:2: call kernel.Launch", "p.go:5:2: call kernel.Launch"}
	assert.Equal(t, want, unsafeCalls(positions, file))
}

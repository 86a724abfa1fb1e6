package apicheck

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func isInternal(importPath string) bool {
	return slices.Contains(strings.Split(importPath, "/"), "internal")
}

// parseModule returns the files of every package, by import path, whatever their build tags.
func parseModule(t *testing.T, positions *token.FileSet) map[string][]*ast.File {
	t.Helper()
	packages := map[string][]*ast.File{}
	require.NoError(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == root {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && (name == "testdata" || name[0] == '.' || name[0] == '_') {
			return fs.SkipDir
		}
		if entry.IsDir() || filepath.Ext(name) != ".go" {
			return nil
		}
		parsed, err := parser.ParseFile(positions, file, nil, parser.ParseComments)
		importPath := module + strings.TrimPrefix(path.Dir(filepath.ToSlash(file)), root)
		packages[importPath] = append(packages[importPath], parsed)
		return err
	}))
	require.Contains(t, packages, module+"/graph")
	return packages
}

// undocumented lists the exported constants, variables, functions, types and methods that have no comment. One on
// a group of values, or at the end of the line, counts.
func undocumented(file *ast.File) (names []string) {
	check := func(name *ast.Ident, comments ...*ast.CommentGroup) {
		if name.IsExported() && !slices.ContainsFunc(comments, func(c *ast.CommentGroup) bool { return c.Text() != "" }) {
			names = append(names, name.Name)
		}
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil || typeName(d.Recv.List[0].Type).IsExported() {
				check(d.Name, d.Doc)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					check(s.Name, d.Doc, s.Doc, s.Comment)
				case *ast.ValueSpec:
					for _, name := range s.Names {
						check(name, d.Doc, s.Doc, s.Comment)
					}
				}
			}
		}
	}
	return names
}

// typeName returns the T of a receiver such as *T[E].
func typeName(receiver ast.Expr) *ast.Ident {
	for node := range ast.Preorder(receiver) {
		if name, ok := node.(*ast.Ident); ok {
			return name
		}
	}
	return nil
}

func TestUndocumentedFindsEachKindOfName(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "p.go", `package p

// A group.
const (
	A = iota
	B
)
const (
	C = 1 // trailing
	D = 2
)
var E, f int
type G[T any] struct{}
func (*G[T]) H() {}
//go:noinline
func I() {}
// J has one.
func J() {}
type k int
func (k) L() {}
`, parser.ParseComments)
	require.NoError(t, err)
	assert.Equal(t, []string{"D", "E", "G", "H", "I"}, undocumented(file))
}

func TestPublicPackagesAreDocumented(t *testing.T) {
	positions := token.NewFileSet()
	for importPath, files := range parseModule(t, positions) {
		if isInternal(importPath) {
			continue
		}
		var name, comment string
		var tests []*ast.File
		for _, file := range files {
			filename := positions.File(file.Pos()).Name()
			if strings.HasSuffix(filename, "_test.go") {
				tests = append(tests, file)
				continue
			}
			name, comment = file.Name.Name, comment+file.Doc.Text()
			if name != "main" {
				assert.Empty(t, undocumented(file), "%s has exported names with no comment", filename)
			}
		}
		if name == "" || name == "main" {
			continue // nothing can import it
		}
		assert.NotEmpty(t, comment, "%s has no package comment", importPath)
		runnable := slices.ContainsFunc(doc.Examples(tests...), func(e *doc.Example) bool { return e.Output != "" })
		assert.True(t, runnable, "%s has no Example with an Output comment", importPath)
	}
}

func TestExamplesImportNothingInternal(t *testing.T) {
	positions := token.NewFileSet()
	packages := parseModule(t, positions)
	require.Contains(t, packages, module+"/examples/customop")
	for importPath, files := range packages {
		if !strings.HasPrefix(importPath, module+"/examples/") {
			continue
		}
		for _, file := range files {
			for _, spec := range file.Imports {
				imported, err := strconv.Unquote(spec.Path.Value)
				require.NoError(t, err)
				assert.False(t, isInternal(imported), "%v imports %s", positions.Position(spec.Pos()), imported)
			}
		}
	}
}

package notebook

import (
	"context"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
)

// A program is the code cells of a notebook, on their way to being one Go file.
type program struct {
	imports []importSpec
	blocks  []*block
}

// assemble returns the source of a main package that runs the cells, and that needs displaySource beside it.
// It refuses what gophernotes lacks, and leaves other mistakes to the compiler.
func assemble(ctx context.Context, cells []*Cell) (string, error) {
	var p program
	for i, cell := range cells {
		b, err := parseCell(i+1, string(cell.Source))
		if err != nil {
			return "", err
		}
		p.blocks = append(p.blocks, b)
		for _, spec := range b.imports {
			if !slices.Contains(p.imports, spec) {
				p.imports = append(p.imports, spec)
			}
		}
	}

	// Only types tell which last expressions have values and which imports are used, so a draft is checked first.
	draft, lastOffsets := p.source()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", draft, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	info, err := p.typesOf(ctx, files, file)
	if err != nil {
		return "", err
	}
	if err := checkSupported(files, file, info); err != nil {
		return "", err
	}
	for node := range ast.Preorder(file) {
		if s, ok := node.(*ast.ExprStmt); ok {
			if b := lastOffsets[files.Position(s.Pos()).Offset]; b != nil {
				b.display = info.Types[s.X].IsValue()
			}
		}
	}
	used := map[types.Object]bool{}
	for _, object := range info.Uses {
		used[object] = true
	}
	for i, spec := range file.Imports {
		if !used[info.PkgNameOf(spec)] && p.imports[i].name != "." {
			p.imports[i].name = "_"
		}
	}
	source, _ := p.source()
	return source, nil
}

// source returns the program's text, and its blocks by the offset of their last expression.
func (p *program) source() (text string, lastOffsets map[int]*block) {
	var s strings.Builder
	lastOffsets = map[int]*block{}
	s.WriteString("package main\n")
	for _, spec := range p.imports {
		fmt.Fprintf(&s, "import %s %q\n", spec.name, spec.path)
	}
	s.WriteString("func main() {\n")
	for _, b := range p.blocks {
		s.WriteString("{\n" + b.statements)
		if b.display {
			s.WriteString("notebookDisplay(" + b.last + ")")
		} else if b.last != "" {
			lastOffsets[s.Len()] = b
			s.WriteString(b.last)
		}
		s.WriteString("\n")
		for _, name := range b.variables {
			fmt.Fprintf(&s, "_ = %s\n", name)
		}
		s.WriteString("notebookEndCell()\n")
	}
	return s.String() + strings.Repeat("}", 1+len(p.blocks)) + "\n", lastOffsets
}

// typesOf returns what can be known of a file's types, whatever its errors.
func (p *program) typesOf(ctx context.Context, files *token.FileSet, file *ast.File) (*types.Info, error) {
	exportFiles := map[string]string{}
	if len(p.imports) > 0 {
		args := []string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "--"}
		for _, spec := range p.imports {
			args = append(args, spec.path)
		}
		listing, err := goCommand(ctx, args...)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(listing) {
			path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
			exportFiles[path] = export
		}
	}
	config := types.Config{
		Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exportFiles[path]) }),
		Error:    func(error) {},
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
	}
	_, _ = config.Check("main", files, []*ast.File{file}, info)
	return info, nil
}

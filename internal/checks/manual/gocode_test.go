//go:build !noasm && !windows

package manual

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goTool runs the go command in the module's root.
func goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = root
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, out)
	}
	return string(out), nil
}

// importable returns the packages that a fragment may use, by name.
func importable(t *testing.T) map[string]string {
	public, err := goTool("list", "-e", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	require.NoError(t, err)
	packages := map[string]string{"G": "gorgonia.org/gorgonia"}
	for _, p := range strings.Fields(public + " gorgonia.org/tensor context errors fmt log os slices") {
		if !strings.Contains(p, "/internal/") {
			packages[path.Base(p)] = p
		}
	}
	return packages
}

// source completes a Go block, so that errors name the page's own lines.
func (b block) source(packages map[string]string) (string, error) {
	code := "//line " + b.place + "\n" + b.code
	if regexp.MustCompile(`(?m)^package \w+$`).MatchString(b.code) {
		return code, nil
	}
	var parameters string
	if b.marker == "assumes" {
		parameters = b.argument
	}
	function := "func _(" + parameters + ") error {\n" + code
	file, err := parser.ParseFile(token.NewFileSet(), "", "package fragment\n"+function+"}", parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}

	imports, imported := "", map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if x, ok := selector.X.(*ast.Ident); ok && packages[x.Name] != "" && !imported[x.Name] {
				imported[x.Name] = true
				imports += fmt.Sprintf("import %s %q\n", x.Name, packages[x.Name])
			}
		}
	}
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		if assign, ok := statement.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
			for _, x := range assign.Lhs {
				if name := x.(*ast.Ident).Name; name != "_" {
					function += "_ = " + name + "\n"
				}
			}
		}
	}
	return "package fragment\n" + imports + function + "return nil\n}\n", nil
}

// compile builds each Go block as a package, all in one build. An overlay puts them in the module without writing there.
func compile(t *testing.T, pages ...page) error {
	packages, dir := importable(t), t.TempDir()
	module, err := filepath.Abs(root)
	require.NoError(t, err)
	overlay := filepath.Join(dir, "overlay.json")
	files, args := map[string]string{}, []string{"build", "-o", os.DevNull, "-overlay", overlay}
	for _, p := range pages {
		for _, b := range p.blocks {
			if b.language != "go" {
				continue
			}
			source, err := b.source(packages)
			if err != nil {
				return err
			}
			name := fmt.Sprint("block", len(files))
			file := filepath.Join(dir, name+".go")
			require.NoError(t, os.WriteFile(file, []byte(source), 0o666))
			files[filepath.Join(module, name, "block.go")], args = file, append(args, "./"+name)
		}
	}
	require.NotEmpty(t, files)
	text, err := json.Marshal(map[string]any{"Replace": files})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, text, 0o666))
	_, err = goTool(args...)
	return err
}

func TestTheGoCompiles(t *testing.T) {
	t.Parallel()
	assert.NoError(t, compile(t, readManual(t)...))
}

func TestGoThatDoesNotCompileFails(t *testing.T) {
	t.Parallel()
	p, err := sample(`'''go
x := graph.Nonesuch()
'''
<!-- assumes: g int -->
'''go
graph.Compile(g)
'''
<!-- not run: this does not excuse it -->
'''go
package main

func main() { fmt.Println() }
'''`)
	require.NoError(t, err)
	err = compile(t, p)
	assert.ErrorContains(t, err, "sample.md:2: undefined: graph.Nonesuch")
	assert.ErrorContains(t, err, "sample.md:6: cannot use g")
	assert.ErrorContains(t, err, "sample.md:12: undefined: fmt")
}

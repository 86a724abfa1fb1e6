// This stands in for gophernotes. It links the modules that the kernel shares with Clew, and imports packages by the
// same go commands as its interpreter. It interprets nothing.
//
// Each argument is one cell's imports, and becomes a plugin. A word that ends in .go is a file to compile into that
// plugin, whose function Run is then called. For each package it prints the folder that it came from.
package main

import (
	"fmt"
	"go/build"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"plugin"
	"slices"
	"strings"

	_ "github.com/go-zeromq/zmq4"
	_ "golang.org/x/sys/unix"
	"golang.org/x/tools/go/packages"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	for i, cell := range os.Args[1:] {
		name := fmt.Sprint("import_", i)
		dir := filepath.Join("gomacro.imports", name)
		check(os.MkdirAll(dir, 0o777))
		write := func(file, text string) { check(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666)) }
		run := func(args ...string) {
			command := exec.Command(filepath.Join(build.Default.GOROOT, "bin", "go"), args...)
			command.Dir, command.Stderr = dir, os.Stderr
			check(command.Run())
		}

		paths := slices.DeleteFunc(strings.Fields(cell), func(word string) bool {
			if strings.HasSuffix(word, ".go") {
				write("run.go", string(must(os.ReadFile(word))))
			}
			return strings.HasSuffix(word, ".go")
		})
		write("go.mod", "module gomacro.imports/"+name+"\n")
		run(append([]string{"get"}, paths...)...)
		config := packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes, Dir: dir}
		for j, p := range must(packages.Load(&config, paths...)) {
			write(fmt.Sprintf("bind%d.go", j), bindings(j, p))
			fmt.Println(p.PkgPath, p.Dir)
		}
		run("mod", "tidy")
		run("build", "-buildmode=plugin", "-ldflags=-w", "-o", "cell.so")
		if f, err := must(plugin.Open(filepath.Join(dir, "cell.so"))).Lookup("Run"); err == nil {
			f.(func())()
		}
	}
}

// bindings returns a file that links each of a package's functions into the plugin, but for the generic ones.
func bindings(index int, p *packages.Package) string {
	var functions []string
	for _, name := range p.Types.Scope().Names() {
		if f, ok := p.Types.Scope().Lookup(name).(*types.Func); ok && f.Exported() && f.Signature().TypeParams() == nil {
			functions = append(functions, "p."+name)
		}
	}
	if len(functions) == 0 {
		log.Fatalf("no function was loaded from %s: %v", p.PkgPath, p.Errors)
	}
	return fmt.Sprintf("package main\nimport p %q\nvar Functions%d = []any{%s}\n", p.PkgPath, index, strings.Join(functions, ", "))
}

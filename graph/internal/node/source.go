package node

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
)

// ModulePath is the prefix of the import paths of Clew's packages.
var ModulePath = strings.TrimSuffix(reflect.TypeFor[Builtin]().PkgPath(), "graph/internal/node")

// The packages that only pass a node's construction on, and those that write formulas of their own.
var (
	plumbing = []string{"graph", "graph/internal/lower", "graph/internal/plan", "ops", "cluster", "ops/expr"}
	library  = []string{"env", "agent", "train", "track"}
)

// A CallStack is where a node was made. It is turned into text only when someone asks.
type CallStack []uintptr

// Callers returns the stack of its caller.
func Callers() CallStack {
	var pcs [48]uintptr
	return slices.Clone(pcs[:runtime.Callers(2, pcs[:])])
}

// String returns the line that asked for the node. If that is one of Clew's own formulas, the line that called
// into Clew follows it.
func (s CallStack) String() string {
	var lines []string
	for frames, more := runtime.CallersFrames(s), len(s) > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		within := func(packages []string) bool {
			return !strings.HasSuffix(f.File, "_test.go") &&
				slices.ContainsFunc(packages, func(p string) bool { return strings.HasPrefix(f.Function, ModulePath+p+".") })
		}
		if within(plumbing) || strings.HasPrefix(f.Function, gorgoniaPath) || within(library) && len(lines) > 0 {
			continue
		}
		if strings.HasPrefix(f.File, "cmd/cli/") || strings.Contains(f.File, "/cmd/cli/") {
			break // the command line is nobody's own code
		}
		lines = append(lines, fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(f.File)), path.Base(f.File), f.Line))
		if !within(library) {
			break
		}
	}
	return strings.Join(lines, " from ")
}

// Source returns where a node was made, or "" if Gorgonia's own constructors made it.
func Source(n *G.Node) string {
	if op, ok := n.Op().(interface{ Source() string }); ok {
		return op.Source()
	}
	return ""
}

// Name returns n's name, cut short if it is long.
func Name(n *G.Node) string {
	const longest = 60
	name := []rune(n.Name())
	if len(name) > longest {
		name = append(name[:longest], '…')
	}
	return string(name)
}

// Describe names a node in a message.
func Describe(n *G.Node) string {
	if source := Source(n); source != "" {
		return fmt.Sprintf("node %q (%s)", Name(n), source)
	}
	return fmt.Sprintf("node %q", Name(n))
}

package graph

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
)

var modulePath = path.Dir(reflect.TypeFor[Op]().PkgPath()) + "/"

// The packages that only pass a node's construction on, and those that write formulas of their own.
var (
	plumbing = []string{"graph", "ops", "cluster", "ops/expr"}
	library  = []string{"env", "agent", "train", "track"}
)

// A callStack is where a node was made. It is turned into text only when someone asks.
type callStack []uintptr

func callers() callStack {
	var pcs [48]uintptr
	return slices.Clone(pcs[:runtime.Callers(2, pcs[:])])
}

// String returns the line that asked for the node. If that is one of Clew's own formulas, the line that called
// into Clew follows it.
func (s callStack) String() string {
	var lines []string
	for frames, more := runtime.CallersFrames(s), len(s) > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		within := func(packages []string) bool {
			return !strings.HasSuffix(f.File, "_test.go") &&
				slices.ContainsFunc(packages, func(p string) bool { return strings.HasPrefix(f.Function, modulePath+p+".") })
		}
		if within(plumbing) || strings.HasPrefix(f.Function, gorgoniaPath) || within(library) && len(lines) > 0 {
			continue
		}
		if strings.HasPrefix(f.File, "cmd/clew/") || strings.Contains(f.File, "/cmd/clew/") {
			break // the command line is nobody's own code
		}
		lines = append(lines, fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(f.File)), path.Base(f.File), f.Line))
		if !within(library) {
			break
		}
	}
	return strings.Join(lines, " from ")
}

// sourceOf returns where a node was made, or "" if Gorgonia's own constructors made it.
func sourceOf(n *G.Node) string {
	if op, ok := n.Op().(*nodeOp); ok {
		return op.made.String()
	}
	return ""
}

func nameOf(n *G.Node) string {
	const longest = 60
	name := []rune(n.Name())
	if len(name) > longest {
		name = append(name[:longest], '…')
	}
	return string(name)
}

// describe names a node in a message.
func describe(n *G.Node) string {
	if source := sourceOf(n); source != "" {
		return fmt.Sprintf("node %q (%s)", nameOf(n), source)
	}
	return fmt.Sprintf("node %q", nameOf(n))
}

package gpu

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

// A declaration is a kernel, a function, a function's prototype or an array in a module of PTX.
type declaration struct {
	name, text string
	isKernel   bool
}

// A library is a module's declarations, in order.
type library []declaration

var declares = regexp.MustCompile(`^(?:\.visible )?(?:(\.entry)|\.func +\([^)]*\)|\.(?:global|extern \.shared) .* \.b8) (\w+)`)

// split takes a module in which a declaration starts with a dot in the first column, as nvcc and this package write them.
func split(ptx string) (l library) {
	start, at := 0, 0
	for line := range strings.Lines(ptx) {
		if line[0] == '.' {
			if match := declares.FindStringSubmatch(line); match != nil {
				l, start = append(l, declaration{name: match[2], isKernel: match[1] != ""}), at
			}
		}
		if at += len(line); len(l) > 0 {
			l[len(l)-1].text = ptx[start:at]
		}
	}
	return l
}

// libraries holds the modules that have been split, by their text.
type libraries map[string]library

// of returns a launch's kernel and all that it uses.
func (all libraries) of(l cudadriver.Launch) library {
	if all[l.PTX] == nil {
		all[l.PTX] = split(l.PTX)
	}
	return all[l.PTX].with(l.Entry)
}

// with returns the named declarations and all that they use, in the library's order.
func (l library) with(names ...string) library {
	needed := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if needed[queue[0]] {
			continue
		}
		needed[queue[0]] = true
		for _, d := range l {
			if d.name == queue[0] {
				queue = append(queue, l.usedBy(d)...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(l), func(d declaration) bool { return !needed[d.name] })
}

func (l library) usedBy(user declaration) (names []string) {
	// nvcc announces the next function in a comment.
	code, _, _ := strings.Cut(user.text, "// .globl")
	for _, d := range l {
		if !d.isKernel && strings.Contains(code, d.name) {
			names = append(names, d.name)
		}
	}
	return names
}

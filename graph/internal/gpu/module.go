package gpu

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

//go:embed ptx/math.ptx
var mathPTX string

const ptxHeader = ".version " + cudadriver.PTXVersion + "\n.target sm_80\n.address_size 64\n\n"

// A ptxModule collects the kernels of one program's chains.
type ptxModule struct {
	bodies []string // each is a kernel from its parameter list on
	calls  []string
}

func entryName(i int) string { return fmt.Sprintf("chain%d", i) }

// add returns the name of a chain's kernel. Equal chains share one.
func (m *ptxModule) add(k *chainWriter) string {
	body := k.text()
	i := slices.Index(m.bodies, body)
	if i < 0 {
		i, m.bodies, m.calls = len(m.bodies), append(m.bodies, body), append(m.calls, k.calls...)
	}
	return entryName(i)
}

func (m *ptxModule) text() string {
	var text strings.Builder
	text.WriteString(ptxHeader)

	needed, library := map[string]bool{}, mathLibrary()
	for queue := slices.Clone(m.calls); len(queue) > 0; queue = queue[1:] {
		for _, d := range library {
			if d.name == queue[0] && !needed[d.name] {
				queue = append(queue, d.uses...)
			}
		}
		needed[queue[0]] = true
	}
	for _, d := range library {
		if needed[d.name] {
			text.WriteString(d.text)
		}
	}
	for i, body := range m.bodies {
		fmt.Fprintf(&text, ".visible .entry %s%s\n", entryName(i), body)
	}
	return text.String()
}

// A declaration is a function, a function's prototype or a table in math.ptx.
type declaration struct {
	name, text string
	uses       []string
}

// mathLibrary splits math.ptx, in which a declaration starts with a dot in the first column.
var mathLibrary = sync.OnceValue(func() (library []declaration) {
	declares := regexp.MustCompile(`^(?:\.visible )?(?:\.func +\([^)]*\)|\.global .* \.b8) (\w+)`)
	for line := range strings.Lines(mathPTX) {
		if match := declares.FindStringSubmatch(line); match != nil {
			library = append(library, declaration{name: match[1]})
		}
		if len(library) > 0 && !strings.Contains(line, "// .globl") {
			library[len(library)-1].text += line
		}
	}
	for i, d := range library {
		for _, other := range library {
			if other.name != d.name && strings.Contains(d.text, other.name) {
				library[i].uses = append(library[i].uses, other.name)
			}
		}
	}
	return library
})

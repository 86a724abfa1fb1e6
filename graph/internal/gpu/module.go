package gpu

import (
	_ "embed"
	"fmt"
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
	for _, d := range mathLibrary().with(m.calls...) {
		text.WriteString(d.text)
	}
	for i, body := range m.bodies {
		fmt.Fprintf(&text, ".visible .entry %s%s\n", entryName(i), body)
	}
	return text.String()
}

var mathLibrary = sync.OnceValue(func() library { return split(mathPTX) })

// paramList declares a kernel's n slots.
func paramList(n int) string {
	params := make([]string, n)
	for i := range params {
		params[i] = fmt.Sprintf(".param .u64 p%d", i)
	}
	return strings.Join(params, ", ")
}

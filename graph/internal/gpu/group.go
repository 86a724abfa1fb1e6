package gpu

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

// wantedGroupBlocks fills a large GPU about twice over with a kernel that has many registers.
const wantedGroupBlocks = 512

// blocksOf returns the divisor of a group's rows that is nearest to wantedGroupBlocks, by ratio.
func blocksOf(g *plan.Group) int {
	distance := func(n int) float64 { return math.Abs(math.Log(float64(n) / wantedGroupBlocks)) }
	best := g.Rows
	for n := 1; n*n <= g.Rows; n++ {
		for _, blocks := range []int{n, g.Rows / n} {
			if g.Rows%n == 0 && distance(blocks) < distance(best) {
				best = blocks
			}
		}
	}
	return best
}

// A groupWriter writes the kernel of a group. Its members' kernels become functions, which it calls in turn: each is
// right on any grid, and a block's share of each is the same rows.
type groupWriter struct {
	declarations library
	params       []uint64
	code         strings.Builder
}

// groupLaunch returns the one launch of a group.
func (e *executable) groupLaunch(g *plan.Group, libraries libraries) cudadriver.Launch {
	var w groupWriter
	for i := g.First; i < g.End; i++ {
		l, launch := e.plan.Launches[i], e.bound[i][0]
		if l.Barrier {
			w.code.WriteString("\tbar.sync 0;\n")
		}
		if skippable(l) {
			fmt.Fprintf(&w.code, "\t%s;\n%s", w.load(e.conditionOf(l)), unless(l.Guard, fmt.Sprint("bra after", i-g.First)))
		}
		w.declare(libraries.of(launch))
		w.call(launch)
		fmt.Fprintf(&w.code, "after%d:\n", i-g.First)
	}
	return cudadriver.Launch{PTX: w.text(), Entry: "group", Grid: [3]int{blocksOf(g)}, Block: [3]int{blockThreads}, Params: w.params}
}

// declare adds what the module lacks. Where two of our modules have one name, it is for one thing.
func (w *groupWriter) declare(needed library) {
	w.declarations = append(w.declarations, slices.DeleteFunc(needed, func(d declaration) bool {
		return slices.ContainsFunc(w.declarations, func(known declaration) bool { return known.name == d.name })
	})...)
}

func (w *groupWriter) call(l cudadriver.Launch) {
	w.code.WriteString("\t{\n")
	var names []string
	for i, slot := range l.Params {
		names = append(names, fmt.Sprint("a", i))
		fmt.Fprintf(&w.code, "\t.param .b64 a%d;\n\t%s;\n\tst.param.b64 [a%d], %%slot;\n", i, w.load(slot), i)
	}
	fmt.Fprintf(&w.code, "\tcall.uni %s, (%s);\n\t}\n", l.Entry, strings.Join(names, ", "))
}

// load returns the instruction that puts a value in %slot. Sizes go into the text, where the assembler can fold them.
// What may be an address stays out of it while there is room, so that the driver's cache knows the text next time.
func (w *groupWriter) load(slot uint64) string {
	i := slices.Index(w.params, slot)
	if i < 0 && slot > math.MaxUint32 && len(w.params) < maxChainParams {
		i, w.params = len(w.params), append(w.params, slot)
	}
	if i < 0 {
		return fmt.Sprintf("mov.b64 %%slot, 0x%X", slot)
	}
	return fmt.Sprintf("ld.param.b64 %%slot, [p%d]", i)
}

func (w *groupWriter) text() string {
	var text strings.Builder
	text.WriteString(ptxHeader)
	for _, d := range w.declarations {
		text.WriteString(d.callable())
	}
	// Asked for two blocks on a multiprocessor, the assembler takes the registers that it needs and spills none.
	fmt.Fprintf(&text, ".visible .entry group(%s)\n.maxntid %d, 1, 1\n.minnctapersm 2\n{\n\t.reg .b64 %%slot;\n%s\tret;\n}\n",
		paramList(len(w.params)), blockThreads, w.code.String())
	return text.String()
}

var paramType = regexp.MustCompile(`\.param \.\w+`)

// callable turns a kernel into a function whose parameters are whole slots.
func (d declaration) callable() string {
	if !d.isKernel {
		return d.text
	}
	head, body, _ := strings.Cut(d.text, "{")
	params := head[strings.Index(head, "(") : strings.Index(head, ")")+1]
	// What a kernel by itself only reads, another member may have written, and the read-only cache would not see that.
	body = strings.ReplaceAll(body, "ld.global.nc.", "ld.global.")
	return fmt.Sprintf(".func %s%s\n{%s", d.name, paramType.ReplaceAllString(params, ".param .b64"), body)
}

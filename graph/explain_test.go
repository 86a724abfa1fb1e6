package graph_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

// here returns the caller's line as Explain gives it.
func here() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprintf("graph/explain_test.go:%d", line)
}

// explained has a fused chain, a value that is read twice, a layout copy, and a state that has to be copied.
// Its steps are too large for groups.
func explained() (g *G.ExprGraph, write string) {
	g = G.NewGraph()
	x, s := input(g, f32, random(1, 1, 2, 16, 1024)), state(g, valueOf(f32, counting(16, 1024)))
	root := mapped(graph.Sqrt, mapped(graph.Exp, x))
	reduce(graph.Add, transpose(mapped(graph.Neg, root), 1, 0), 0)
	next, write := G.Must(graph.Apply(graph.Op{Name: `<Write & "more">`, Lower: assigning}, s, root)), here()
	mapped(graph.Mul, s, next)
	return g, write
}

func TestExplainTellsThePlan(t *testing.T) {
	g, write := explained()
	x := compile(t, g, graph.AllowCopies()).Explain()

	var steps []string
	for _, s := range x.Steps {
		steps = append(steps, fmt.Sprintf("%s/%d/%t: %s", s.Kernel, len(s.Fused), s.InPlace, s.Why))
	}
	assert.Equal(t, []string{
		`Sqrt/2/false: "x" belongs to the caller`,
		"Neg/1/false: step 5 still reads the value of Sqrt(%3)",
		"layout copy/0/false: only an elementwise chain can overwrite its input",
		"reduce/0/false: only an elementwise chain can overwrite its input",
		"state copy/0/false: only an elementwise chain can overwrite its input",
		`Assign/1/true: writes the state "s"`,
		`Mul/1/true: overwrites the value of <Write & "more">(%2, %4)`,
	}, steps)

	require.Len(t, x.Costs, 2)
	assert.Equal(t, "layout copy", x.Costs[0].Kind)
	assert.Equal(t, "state copy", x.Costs[1].Kind)
	assert.Equal(t, write, x.Costs[1].Source)
	assert.Equal(t, 65536, x.Costs[1].Bytes)
	assert.Contains(t, x.Costs[1].Reason, `node "Mul(`)
	assert.Equal(t, graph.Report{Launches: 7, StateCopies: 1, StateBytes: 65536, ArenaBytes: 3*65536 + 64, UnplannedBytes: 5*65536 + 64}, x.Report)
	assert.Contains(t, x.String(), "state copy of 65.5 KB: <Write & \"more\">(%2, %4) at "+write)

	text, err := json.Marshal(x)
	require.NoError(t, err)
	var keys map[string]any
	require.NoError(t, json.Unmarshal(text, &keys))
	assert.Subset(t, keys, map[string]any{"launches": 7.0, "state_copies": 1.0, "host_syncs": 0.0, "host_transfers": 0.0})
}

func TestExplainedBuffersOverlapOnlyWhereAStepIsInPlace(t *testing.T) {
	g, _ := explained()
	x := compile(t, g, graph.AllowCopies()).Explain()
	kinds, end, shared := map[string]int{}, 0, 0
	for i, a := range x.Buffers {
		if kinds[a.Kind]++; a.Offset < 0 {
			continue
		}
		end = max(end, a.Offset+a.Bytes)
		for _, b := range x.Buffers[:i] {
			if b.Offset >= 0 && a.Offset < b.Offset+b.Bytes && b.Offset < a.Offset+a.Bytes && a.First <= b.Last {
				shared++
				assert.Equal(t, b.Last, a.First)
				assert.True(t, x.Steps[a.First].InPlace)
			}
		}
	}
	assert.Equal(t, map[string]int{"input": 1, "state": 1, "computed": 4, "result": 2}, kinds)
	assert.Equal(t, x.ArenaBytes, end)
	assert.Equal(t, 1, shared)
}

func TestTheSVGHasABoxForEachBufferAndKeepsNamesAsText(t *testing.T) {
	g, _ := explained()
	var picture struct {
		ViewBox string `xml:"viewBox,attr"`
		Boxes   []struct {
			Class string `xml:"class,attr"`
			Title string `xml:"title"`
		} `xml:"rect"`
		Copies []string `xml:"path>title"`
	}
	require.NoError(t, xml.Unmarshal([]byte(compile(t, g, graph.AllowCopies()).Explain().SVG()), &picture))
	var titles []string
	for _, box := range picture.Boxes {
		if box.Class == "buffer" {
			titles = append(titles, box.Title)
		}
	}
	assert.Equal(t, "0 0 950 520", picture.ViewBox)
	assert.Len(t, titles, 6)
	require.Len(t, picture.Copies, 2)
	assert.Contains(t, picture.Copies[1], `state copy: <Write & "more">`)
	assert.NoError(t, xml.Unmarshal([]byte(new(graph.Explanation).SVG()), &picture))
}

func TestWritesThatAChainOverwritesAreOneStep(t *testing.T) {
	build := func() (*G.ExprGraph, G.Value, *G.Node) {
		g, value := G.NewGraph(), vector(1, 2, 3)
		first := assign(state(g, value), input(g, f32, counting(3)))
		second := assign(first, mapped(graph.Add, first, first))
		assign(second, mapped(graph.Mul, second, second))
		return g, value, first
	}
	g, value, _ := build()
	assert.Len(t, run(t, g).Explain().Steps, 1)
	assert.Equal(t, []float64{0, 4, 16}, elements(value))

	// Another reader of a version in between needs it in memory.
	g, value, first := build()
	total := reduce(graph.Add, first)
	assert.Len(t, run(t, g).Explain().Steps, 3)
	assert.Equal(t, []float64{0, 4, 16}, elements(value))
	assert.Equal(t, []float64{3}, elements(total.Value()))
}

func TestStrictRefusesAFallback(t *testing.T) {
	g := G.NewGraph()
	G.WithName("larger")(G.Must(G.Upsample2D(input(g, f32, counting(1, 1, 4, 4)), 2)))
	_, err := graph.Compile(g, graph.AllowFallback(), graph.Strict())
	assert.ErrorContains(t, err, "a fallback is forbidden by Strict: larger")
	_, err = graph.Compile(G.NewGraph(), graph.CheckFinite(), graph.Strict())
	assert.ErrorContains(t, err, "Strict forbids")
}

func TestCheckFiniteNamesTheFirstNodeToGoWrong(t *testing.T) {
	g, value := G.NewGraph(), vector(5, 3)
	s := state(g, value)
	next := assign(s, mapped(graph.Sub, s, input(g, f32, ndarray{nil, []float64{1}})))
	log, line := G.Must(graph.Apply(graph.Op{Name: "Log", Lower: mapping(graph.Log)}, next)), here()
	result := mapped(graph.Exp, log) // which would hide it
	p := compile(t, g, graph.CheckFinite())

	require.NoError(t, p.Run(t.Context(), 2))
	assert.InDeltaSlice(t, []float64{3, 1}, elements(result.Value()), 1e-6)
	assert.Equal(t, []float64{3, 1}, elements(value))
	assert.EqualError(t, p.Run(t.Context(), 5), fmt.Sprintf(`node "Log(%%4)" (%s) gave -Inf at element 1`, line))

	g = G.NewGraph()
	mapped(graph.Neg, input(g, f64, ndarray{[]int{3}, []float64{1, 2, math.NaN()}}))
	assert.Regexp(t, `node "Neg.* gave NaN at element 2; its input "x" holds NaN at element 2`, compile(t, g, graph.CheckFinite()).RunAll())
}

func TestProfileRunsTheProgramAndListsEveryStep(t *testing.T) {
	g, value := G.NewGraph(), vector(1, 2)
	s := state(g, value)
	total := reduce(graph.Add, assign(s, mapped(graph.Add, s, s)))
	p := compile(t, g)
	timings, err := p.Profile(t.Context(), 3)
	require.NoError(t, err)
	require.Len(t, timings, 2)
	assert.ElementsMatch(t, []string{"Assign", "reduce"}, []string{timings[0].Kernel, timings[1].Kernel})
	assert.Equal(t, p.Explain().Steps[timings[0].Step].Origin, timings[0].Origin)
	assert.Equal(t, []float64{8, 16}, elements(value))
	assert.Equal(t, []float64{24}, elements(total.Value()))

	_, err = p.Profile(t.Context(), 0)
	assert.ErrorContains(t, err, "cannot profile 0 runs")
}

func TestACostPrintsInFull(t *testing.T) {
	cost := graph.Cost{Kind: "wait", Origin: graph.Origin{Node: "x", Source: "a.go:1"}, Bytes: 8, Reason: "why"}
	assert.Equal(t, "{wait {x a.go:1} 8 why}", fmt.Sprint(cost))
	assert.Equal(t, "x at a.go:1", cost.Label())
}

package ops_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

const benchmarkWidth = 64

func benchmarkRuns(b *testing.B, p *graph.Program) {
	require.NoError(b, p.RunAll())
	b.ReportAllocs()
	for b.Loop() {
		if err := p.RunAll(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkUpdateRow sets one row of a small and of a large buffer.
func BenchmarkUpdateRow(b *testing.B) {
	for _, rows := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			buffer, _ := callersBuffer(rows, benchmarkWidth)
			benchmarkRuns(b, compileWrite(b, cpu(b, 1), buffer, ops.SetRow, scalar(i32, float64(rows/2)), ones(benchmarkWidth)))
		})
	}
}

// BenchmarkUpdateConditional overwrites the same rows by a mask and by their indices, in a buffer of wide rows and
// in one of single values.
func BenchmarkUpdateConditional(b *testing.B) {
	const rows = 100_000
	for _, width := range []int{benchmarkWidth, 1} {
		for _, matches := range []int{100, 10_000, 90_000} {
			chosen, mask := newSource().Perm(rows)[:matches], zeros(boolean, rows, 1)
			for _, row := range chosen {
				mask.data[row] = 1
			}
			run := func(form string, write func(state, where, v *G.Node) (*G.Node, error), where array) {
				b.Run(fmt.Sprintf("width=%d/matches=%d/%s", width, matches, form), func(b *testing.B) {
					buffer, _ := callersBuffer(rows, width)
					benchmarkRuns(b, compileWrite(b, cpu(b, 1), buffer, write, where, ones(where.shape[0], width)))
				})
			}
			run("masked", ops.MaskedUpdate, mask)
			run("indexed", ops.ScatterSet, filled(i32, []int{matches}, func(i int) float64 { return float64(chosen[i]) }))
		}
	}
}

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
)

func Example() {
	main()
	// Output:
	// [[1 10] [0 0] [0 0] [0 0]]
	// [[1 10] [2 20] [0 0] [0 0]]
	// [[1 10] [2 20] [3 30] [0 0]]
	// [[1 10] [2 20] [3 30] [4 40]]
	// [[5 50] [2 20] [3 30] [4 40]]
	// [[5 50] [6 60] [3 30] [4 40]]
	// state copies: 0
}

func TestAnAppendCostsTheSameInAnyBuffer(t *testing.T) {
	const width = 64
	var reports []graph.Report
	for _, rows := range []int{10, 10_000} {
		appender, err := compileAppend(make([]float32, rows*width), make([]float32, width))
		require.NoError(t, err)
		defer appender.Close()

		assert.Zero(t, testing.AllocsPerRun(20, func() { err = appender.RunAll() }))
		require.NoError(t, err)
		report := appender.Report()
		assert.Equal(t, 4*rows*width+4, report.StateBytes, "the buffer and the cursor")
		report.StateBytes = 0
		reports = append(reports, report)
	}
	assert.Equal(t, reports[0], reports[1])
}

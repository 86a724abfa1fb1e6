package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func Example() {
	main()
	// Output:
	// the first lane's patch:
	// [0 0 1 0 0 0 0 0 0]
	// [0 1 1 1 0 0 0 0 0]
	// [1 1 1 1 1 0 0 0 0]
	// [0 1 1 1 0 0 0 0 0]
	// [0 0 1 0 0 0 0 0 0]
	// learnt offsets: [-2.00 1.00 2.00]
}

func TestEachLaneSeesOnlyItsOwnSphere(t *testing.T) {
	patches, offsets, err := fit(1)
	require.NoError(t, err)
	assert.Equal(t, []float32{0, 0, 0}, offsets, "before any update")

	require.Len(t, patches, lanes*height*width)
	for i, got := range patches {
		dy, dx := i/width%height-height/2, i%width-width/2-[]int{-2, 1, 2}[i/(height*width)]
		assert.Equal(t, dy*dy+dx*dx <= 4, got == 1, "element %d", i)
	}
}

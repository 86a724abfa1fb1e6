//go:build !gpu

package cuda_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/graph/cuda"
)

func TestWithoutTheTagNewSaysHowToGetCUDA(t *testing.T) {
	assert.Zero(t, cuda.Count())
	_, err := cuda.New(cuda.Options{})
	assert.ErrorContains(t, err, "make gpu")
}

package graph_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// outlivesCollection reports whether anything but the call itself keeps a tensor from being freed.
func outlivesCollection(v G.Value) bool {
	pointer := weak.Make(v.(*tensor.Dense))
	runtime.GC()
	return pointer.Value() != nil
}

// An unluckyValue meets a whole collection inside Data, as a tensor can by chance.
type unluckyValue struct{ G.Value }

func (v *unluckyValue) Data() any { return outlivesCollection(v.Value) }

func TestDataOfKeepsItsValueAlive(t *testing.T) {
	assert.Equal(t, true, graph.DataOf(&unluckyValue{vector(1, 2)}))
	assert.Equal(t, []float32{1, 2}, graph.DataOf(vector(1, 2)))
	assert.Nil(t, graph.DataOf(nil))
}

func TestTheFallbackKeepsAnOpsInputsAlive(t *testing.T) {
	y := foreign(graph.Input(G.NewGraph(), "x", vector(1, 2)), func(v G.Value) (G.Value, error) {
		return vector(truth(outlivesCollection(v)), 0), nil
	})
	run(t, y.Graph(), graph.AllowFallback())
	assert.Equal(t, []float64{1, 0}, elements(y.Value()))
}

package node

import (
	"cmp"
	"fmt"

	"github.com/chewxy/hm"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// TypeOf returns Gorgonia's type for a dtype and a shape.
func TypeOf(dtype tensor.Dtype, shape []int) hm.Type {
	if len(shape) == 0 {
		return dtype
	}
	return G.TensorType{Dims: len(shape), Of: dtype}
}

// Input adds an input that shares value's memory, under a name that no other has. It is nil without a graph or a value.
func Input(g *G.ExprGraph, name string, value G.Value) *G.Node {
	if g == nil || isNil(value) || value.Dtype().Type == nil {
		return nil
	}
	name = cmp.Or(name, "input")
	taken := map[string]bool{}
	for _, n := range g.AllNodes() {
		if n.Op() == nil {
			taken[n.Name()] = true
		}
	}
	unique := name
	for i := 2; taken[unique]; i++ {
		unique = fmt.Sprintf("%s (%d)", name, i)
	}
	shape := value.Shape().Clone()
	return G.NewUniqueNode(
		G.WithType(TypeOf(value.Dtype(), shape)), G.In(g), G.WithName(unique), G.WithShape(shape...), G.WithValue(value),
	)
}

package graph

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
)

// DataOf returns v.Data(), or nil if v is nil. For a [NotKept] that is an error.
//
// Call it in place of that method, which holds a tensor's memory for a while
// only as a uintptr: if the call is the tensor's last use, the collector can free the slice that it returns.
// The typed methods of tensor.Dense, such as Float32s, are safe too.
func DataOf(v G.Value) any { return node.DataOf(v) }

package gpu

import (
	_ "embed"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

//go:embed ptx/reduce.ptx
var reducePTX string

// reduceTypes names each kind as the entries of reduce.cu do.
var reduceTypes = [...]string{
	elementwise.Float32: "f32", elementwise.Float64: "f64", elementwise.Int32: "i32", elementwise.Int64: "i64", elementwise.Uint8: "u8", elementwise.Bool: "u8",
}

// reduceFolds numbers each function as reduce.cu does. On bools And is Min and Or is Max.
var reduceFolds = [...]int{elementwise.Add: 0, elementwise.Min: 1, elementwise.And: 1, elementwise.Max: 2, elementwise.Or: 2}

// Launches folds in one launch, or in two if a long axis would be left to a few blocks. Float32 values are folded
// as float64 throughout, and rounded once.
func (k reduce) Launches(args Args) []cudadriver.Launch {
	const (
		fullCard      = 1024 // blocks
		leastPerShare = 16   // values that one thread folds, for a part to be worth its launch
	)
	src, dst := args.In[0].Address, args.Out[0].Address
	columnBits, laneBits := k.threadBits()
	blocks := k.Outer * ceilDiv(k.Inner, 1<<columnBits)
	parts := min(fullCard/blocks, k.Length/(leastPerShare<<laneBits))
	if parts < 4 {
		return []cudadriver.Launch{k.launch(dst, src, k.Kind, k.Length)}
	}

	partLength := ceilDiv(k.Length, parts)
	second := k
	second.Length = ceilDiv(k.Length, partLength)
	if k.Kind == elementwise.Float32 {
		second.Kind, second.ElementBytes = elementwise.Float64, 8
	}
	totals := args.Scratch(k.Outer * second.Length * k.Inner * second.ElementBytes)
	return []cudadriver.Launch{k.launch(totals, src, second.Kind, partLength), second.launch(dst, totals, k.Kind, second.Length)}
}

// threadBits returns the logarithms of how many columns a block reads side by side, and of how many threads
// share a column. A short axis has a thread for about every four values.
func (k reduce) threadBits() (columnBits, laneBits int) {
	columnBits = ceilLog2(min(k.Inner, 32))
	return columnBits, min(ceilLog2(ceilDiv(k.Length, 4)), ceilLog2(blockThreads)-columnBits)
}

// launch folds each stretch of partLength into a value of the result's kind.
func (k reduce) launch(dst, src uint64, result elementwise.Kind, partLength int) cudadriver.Launch {
	columnBits, laneBits := k.threadBits()
	parts, columnTiles := ceilDiv(k.Length, partLength), ceilDiv(k.Inner, 1<<columnBits)
	items := k.Outer * parts * columnTiles
	return loopLaunch(reducePTX, "reduce_"+reduceTypes[k.Kind]+"_"+reduceTypes[result],
		ceilDiv(items, blockThreads>>(columnBits+laneBits)),
		dst, src, reduceFolds[k.Fn], k.Length, k.Inner, parts, partLength, columnTiles, items, columnBits, laneBits)
}

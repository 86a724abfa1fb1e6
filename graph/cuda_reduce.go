package graph

import _ "embed"

//go:embed ptx/reduce.ptx
var reducePTX string

// reduceTypes names each kind as the entries of reduce.cu do.
var reduceTypes = [...]string{
	kindFloat32: "f32", kindFloat64: "f64", kindInt32: "i32", kindInt64: "i64", kindUint8: "u8", kindBool: "u8",
}

// reduceFolds numbers each function as reduce.cu does. On bools And is Min and Or is Max.
var reduceFolds = [...]int{Add: 0, Min: 1, And: 1, Max: 2, Or: 2}

// CUDA folds in one launch, or in two if a long axis would be left to a few blocks. Float32 values are folded
// as float64 throughout, and rounded once.
func (k reduceKernel) CUDA(args CUDAArgs) []Launch {
	const (
		fullCard      = 1024 // blocks
		leastPerShare = 16   // values that one thread folds, for a part to be worth its launch
	)
	src, dst := args.In[0].Address, args.Out[0].Address
	columnBits, laneBits := k.threadBits()
	blocks := k.outer * ceilDiv(k.inner, 1<<columnBits)
	parts := min(fullCard/blocks, k.length/(leastPerShare<<laneBits))
	if parts < 4 {
		return []Launch{k.launch(dst, src, k.kind, k.length)}
	}

	partLength := ceilDiv(k.length, parts)
	second := k
	second.length = ceilDiv(k.length, partLength)
	if k.kind == kindFloat32 {
		second.kind, second.elementBytes = kindFloat64, 8
	}
	totals := args.Scratch(k.outer * second.length * k.inner * second.elementBytes)
	return []Launch{k.launch(totals, src, second.kind, partLength), second.launch(dst, totals, k.kind, second.length)}
}

// threadBits returns the logarithms of how many columns a block reads side by side, and of how many threads
// share a column. A short axis has a thread for about every four values.
func (k reduceKernel) threadBits() (columnBits, laneBits int) {
	columnBits = ceilLog2(min(k.inner, 32))
	return columnBits, min(ceilLog2(ceilDiv(k.length, 4)), ceilLog2(blockThreads)-columnBits)
}

// launch folds each stretch of partLength into a value of the result's kind.
func (k reduceKernel) launch(dst, src uint64, result kind, partLength int) Launch {
	columnBits, laneBits := k.threadBits()
	parts, columnTiles := ceilDiv(k.length, partLength), ceilDiv(k.inner, 1<<columnBits)
	items := k.outer * parts * columnTiles
	return loopLaunch(reducePTX, "reduce_"+reduceTypes[k.kind]+"_"+reduceTypes[result],
		ceilDiv(items, blockThreads>>(columnBits+laneBits)),
		dst, src, reduceFolds[k.fn], k.length, k.inner, parts, partLength, columnTiles, items, columnBits, laneBits)
}

package lower

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// G.Conv2d is an im2colOp and a matrix product, and its gradient holds a col2imOp. These two, and average pooling,
// move the image once for each tap of the kernel.

// under returns what one tap sees at each of the window's positions along an axis of a padded image.
func under(b *plan.Builder, w node.Window, image plan.Value, axis, tap, positions int) plan.Value {
	start := tap * w.Dilation
	return b.SliceBy(image, axis, start, start+(positions-1)*w.Stride+1, w.Stride)
}

// spread puts v among zeros, at indices start, start+step, ... of an axis of the given length.
func spread(b *plan.Builder, v plan.Value, axis, length, start, step int) plan.Value {
	shape := v.CloneShape()
	if shape[axis] == length {
		return v
	}
	shape[axis] = length
	return b.Embed(v, shape, axis, start, step)
}

// lowerIm2Col takes an image (N, C, H, W) to its patches (N, rows, cols, C·taps).
func lowerIm2Col(b *plan.Builder, op node.Builtin, image plan.Value, rows, cols int) plan.Value {
	return b.Transpose(gatherTaps(b, op, image, rows, cols), 0, 3, 4, 1, 2)
}

// gatherTaps takes an image (N, C, H, W) to what each tap sees of it, (N, C, taps, rows, cols).
func gatherTaps(b *plan.Builder, op node.Builtin, image plan.Value, rows, cols int) plan.Value {
	down, across := op.Windows()
	shape := b.Expect("the image", image, image.Dtype(), -1, -1, -1, -1)
	image = spread(b, image, 2, shape[2]+2*down.Pad, down.Pad, 1)
	image = spread(b, image, 3, shape[3]+2*across.Pad, across.Pad, 1)
	var taps []plan.Value
	for i := range down.Taps {
		for j := range across.Taps {
			seen := under(b, across, under(b, down, image, 2, i, rows), 3, j, cols)
			taps = append(taps, b.Reshape(seen, shape[0], shape[1], 1, rows, cols))
		}
	}
	return b.Concat(2, taps...)
}

// lowerCol2Im adds patches (N, rows, cols, C·taps) back into an image of the given shape, (N, C, H, W).
func lowerCol2Im(b *plan.Builder, op node.Builtin, patches plan.Value, shape []int) plan.Value {
	down, across := op.Windows()
	positions := b.Expect("the patches", patches, patches.Dtype(), shape[0], -1, -1, shape[1]*down.Taps*across.Taps)[1:3]
	patches = b.Reshape(patches, shape[0], positions[0], positions[1], shape[1], down.Taps, across.Taps)
	patches = b.Transpose(patches, 5, 4, 0, 3, 1, 2)
	return sumTaps(b, down, sumTaps(b, across, patches, 4, shape[3]), 2, shape[2])
}

// sumTaps adds up the taps, which lie along v's first axis, each at its place along an axis of the result.
func sumTaps(b *plan.Builder, w node.Window, v plan.Value, axis, length int) (total plan.Value) {
	for tap := range w.Taps {
		part := b.Reshape(b.Slice(v, 0, tap, tap+1), v.Shape[1:]...)
		part = spread(b, part, axis, length+2*w.Pad, tap*w.Dilation, w.Stride)
		if part = b.Slice(part, axis, w.Pad, w.Pad+length); tap > 0 {
			part = b.Map(elementwise.Add, total, part)
		}
		total = part
	}
	return total
}

// lowerAveragePool counts padding as zeros. Gorgonia's own op divides by the width of the image, not by the
// size of the window.
func lowerAveragePool(b *plan.Builder, op node.Builtin, image plan.Value, rows, cols int) plan.Value {
	b.Check(op.PadsEvenly(), "AveragePool2D has no kernel for padding that differs on opposite sides")
	taps := gatherTaps(b, op, image, rows, cols)
	return b.Map(elementwise.Div, b.Reduce(elementwise.Add, taps, 2), b.Scalar(image.Dtype(), float64(taps.Shape[2])))
}

func lowerAveragePoolGrad(b *plan.Builder, op node.Builtin, dy plan.Value, shape []int) plan.Value {
	down, across := op.Windows()
	share := b.Map(elementwise.Div, dy, b.Scalar(dy.Dtype(), float64(down.Taps*across.Taps)))
	share = b.Broadcast(share, append([]int{across.Taps, down.Taps}, dy.Shape...)...)
	return sumTaps(b, down, sumTaps(b, across, share, 4, shape[3]), 2, shape[2])
}

func lowerMaxPool(b *plan.Builder, op node.Builtin, image plan.Value, pooled []int) (y, indices plan.Value, k plan.MaxPool) {
	shape := b.Expect("the image", image, image.Dtype(), -1, -1, -1, -1)
	k = plan.MaxPool{
		Kind: elementwise.KindOf(image.Dtype()), Planes: shape[0] * shape[1], Height: shape[2], Width: shape[3], Rows: pooled[2], Cols: pooled[3],
	}
	k.Down, k.Across = op.Windows()
	b.Check(k.Kind.IsFloat(), "max pooling is not defined on %v", image.Dtype())
	b.Check(max(k.Height*k.Width, k.Rows*k.Cols) <= 1<<30, "an image of %d by %d is too large to pool", k.Height, k.Width)
	out := b.Call(plan.Call{
		Kernel: k, In: []plan.Value{image}, Out: []plan.Type{{Dtype: image.Dtype(), Shape: pooled}, {Dtype: tensor.Int32, Shape: pooled}},
	})
	return out[0], out[1], k
}

// lowerMaxPoolGrad pools again for the indices. That call merges with the forward one.
func lowerMaxPoolGrad(b *plan.Builder, op node.Builtin, image, dy plan.Value) plan.Value {
	_, indices, k := lowerMaxPool(b, op, image, dy.Shape)
	return b.CallOne(plan.MaxPoolGrad(k), image.Dtype(), image.Shape, indices, dy)
}

func lowerGlobalAverage(b *plan.Builder, image plan.Value) plan.Value {
	shape := b.Expect("the image", image, image.Dtype(), -1, -1, -1, -1)
	return b.Map(elementwise.Div, b.Reduce(elementwise.Add, image, 2, 3), b.Scalar(image.Dtype(), float64(shape[2]*shape[3])))
}

package graph

// G.Conv2d is an im2colOp and a matrix product, and its gradient holds a col2imOp. These two, and pooling, move
// the image once for each tap of the kernel.

// A window is a convolution's geometry along one axis of the image.
type window struct{ taps, pad, stride, dilation int }

// under returns what one tap sees at each of the window's positions along an axis of a padded image.
func (w window) under(b *Builder, image Value, axis, tap, positions int) Value {
	start := tap * w.dilation
	return b.slice(image, axis, start, start+(positions-1)*w.stride+1, w.stride)
}

// spread puts v among zeros, at indices start, start+step, ... of an axis of the given length.
func spread(b *Builder, v Value, axis, length, start, step int) Value {
	shape := v.Shape()
	if shape[axis] == length {
		return v
	}
	shape[axis] = length
	return b.embed(v, shape, axis, start, step)
}

// lowerIm2Col takes an image (N, C, H, W) to its patches (N, rows, cols, C·taps).
func lowerIm2Col(b *Builder, op builtin, image Value, rows, cols int) Value {
	return b.Transpose(gatherTaps(b, op, image, rows, cols), 0, 3, 4, 1, 2)
}

// gatherTaps takes an image (N, C, H, W) to what each tap sees of it, (N, C, taps, rows, cols).
func gatherTaps(b *Builder, op builtin, image Value, rows, cols int) Value {
	down, across := op.windows()
	shape := b.Expect("the image", image, image.Dtype(), -1, -1, -1, -1)
	image = spread(b, image, 2, shape[2]+2*down.pad, down.pad, 1)
	image = spread(b, image, 3, shape[3]+2*across.pad, across.pad, 1)
	var taps []Value
	for i := range down.taps {
		for j := range across.taps {
			seen := across.under(b, down.under(b, image, 2, i, rows), 3, j, cols)
			taps = append(taps, b.Reshape(seen, shape[0], shape[1], 1, rows, cols))
		}
	}
	return b.Concat(2, taps...)
}

// lowerCol2Im adds patches (N, rows, cols, C·taps) back into an image of the given shape, (N, C, H, W).
func lowerCol2Im(b *Builder, op builtin, patches Value, shape []int) Value {
	down, across := op.windows()
	positions := b.Expect("the patches", patches, patches.Dtype(), shape[0], -1, -1, shape[1]*down.taps*across.taps)[1:3]
	patches = b.Reshape(patches, shape[0], positions[0], positions[1], shape[1], down.taps, across.taps)
	patches = b.Transpose(patches, 5, 4, 0, 3, 1, 2)
	return down.sum(b, across.sum(b, patches, 4, shape[3]), 2, shape[2])
}

// sum adds up the taps, which lie along v's first axis, each at its place along an axis of the result.
func (w window) sum(b *Builder, v Value, axis, length int) (total Value) {
	for tap := range w.taps {
		part := b.Reshape(b.Slice(v, 0, tap, tap+1), v.shape[1:]...)
		part = spread(b, part, axis, length+2*w.pad, tap*w.dilation, w.stride)
		if part = b.Slice(part, axis, w.pad, w.pad+length); tap > 0 {
			part = b.Map(Add, total, part)
		}
		total = part
	}
	return total
}

// lowerAveragePool counts padding as zeros. Gorgonia's own op divides by the width of the image, not by the
// size of the window.
func lowerAveragePool(b *Builder, op builtin, image Value, rows, cols int) Value {
	b.Check(op.padsEvenly(), "AveragePool2D has no kernel for padding that differs on opposite sides")
	taps := gatherTaps(b, op, image, rows, cols)
	return b.Map(Div, b.Reduce(Add, taps, 2), b.Scalar(image.Dtype(), float64(taps.shape[2])))
}

func lowerAveragePoolGrad(b *Builder, op builtin, dy Value, shape []int) Value {
	down, across := op.windows()
	share := b.Map(Div, dy, b.Scalar(dy.Dtype(), float64(down.taps*across.taps)))
	share = b.Broadcast(share, append([]int{across.taps, down.taps}, dy.shape...)...)
	return down.sum(b, across.sum(b, share, 4, shape[3]), 2, shape[2])
}

func lowerGlobalAverage(b *Builder, image Value) Value {
	shape := b.Expect("the image", image, image.Dtype(), -1, -1, -1, -1)
	return b.Map(Div, b.Reduce(Add, image, 2, 3), b.Scalar(image.Dtype(), float64(shape[2]*shape[3])))
}

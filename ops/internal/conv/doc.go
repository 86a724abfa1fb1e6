// Package conv computes three-dimensional cross-correlations and their gradients.
//
// Activations are channels-last, (N,D,H,W,C), and weights have PyTorch's layout, (Out,In,kd,kh,kw).
//
// The value that a filter tap meets at an output position lies at the sum of an offset for the position and an
// offset for the tap. [simd.Product] multiplies through two such tables, so no
// matrix of patches is ever written. The forward pass has positions for rows and sums over taps. The weight
// gradient swaps the tables. The input gradient is a forward pass over dy, once for each phase of the stride, with
// the taps that reach that phase.
//
// Positions at the input's faces are phases of their own, with no tap on the padding. Only wide kernels, which
// would have too many, read a zero-padded copy.
//
// The unit of work is a slab: a few planes of one sample, or a few small samples, which fit the second
// cache. While one slab is computed, the next is prefetched.
//
// Results must not overlap operands or the workspace.
package conv

// Package cuda runs compiled graphs on an NVIDIA GPU of compute capability 8.0 or later.
//
// It needs the build tag gpu, cgo and CUDA's headers to build, and only the driver to run. Without the tag,
// [New] returns an error that says how to get such a build.
package cuda

// Options choose a GPU and its arithmetic.
type Options struct {
	// Index numbers the GPU among those that the driver shows.
	Index int
	// ExactFloat32 keeps matrix products and convolutions off the tensor cores, which round operands to TF32.
	ExactFloat32 bool
}

package cuda

// Options choose a GPU and its arithmetic.
type Options struct {
	// Index numbers the GPU among those that the driver shows.
	Index int
	// ExactFloat32 keeps matrix products and convolutions off the tensor cores, which round operands to TF32.
	ExactFloat32 bool
}

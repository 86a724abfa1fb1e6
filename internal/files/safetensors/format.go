package safetensors

import "slices"

const (
	metadataKey    = "__metadata__"
	lengthBytes    = 8
	maxHeaderBytes = 100_000_000 // the reference implementation's limit
)

// A Tensor is a named C-ordered array. An empty Shape is a scalar.
type Tensor struct {
	Name  string
	Shape []int
	Data  []float32
}

// An entry is a tensor's line in the header. Its offsets count from the header's end.
type entry struct {
	Dtype   string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

// holds reports whether shape has exactly n elements. It divides, since a product could overflow.
func holds(shape []int, n int) bool {
	if slices.ContainsFunc(shape, func(size int) bool { return size < 0 }) {
		return false
	}
	if slices.Contains(shape, 0) {
		return n == 0
	}
	for _, size := range shape {
		if n%size != 0 {
			return false
		}
		n /= size
	}
	return n == 1
}

package elementwise

import "gorgonia.org/tensor"

// A Kind is a dtype as the kernels see it.
type Kind uint8

const (
	Unsupported Kind = iota
	Float32
	Float64
	Int32
	Int64
	Uint8
	Bool
)

// KindOf returns Unsupported for a dtype that has no kernels.
func KindOf(dtype tensor.Dtype) Kind {
	switch dtype {
	case tensor.Float32:
		return Float32
	case tensor.Float64:
		return Float64
	case tensor.Int32:
		return Int32
	case tensor.Int64:
		return Int64
	case tensor.Int:
		if dtype.Size() == 4 {
			return Int32
		}
		return Int64
	case tensor.Uint8:
		return Uint8
	case tensor.Bool:
		return Bool
	}
	return Unsupported
}

// IsFloat reports whether k is Float32 or Float64.
func (k Kind) IsFloat() bool { return k == Float32 || k == Float64 }

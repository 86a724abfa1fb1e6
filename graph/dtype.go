package graph

import "gorgonia.org/tensor"

// kind is a dtype as the kernels see it.
type kind uint8

const (
	unsupported kind = iota
	kindFloat32
	kindFloat64
	kindInt32
	kindInt64
	kindUint8
	kindBool
)

func kindOf(dtype tensor.Dtype) kind {
	switch dtype {
	case tensor.Float32:
		return kindFloat32
	case tensor.Float64:
		return kindFloat64
	case tensor.Int32:
		return kindInt32
	case tensor.Int64:
		return kindInt64
	case tensor.Int:
		if dtype.Size() == 4 {
			return kindInt32
		}
		return kindInt64
	case tensor.Uint8:
		return kindUint8
	case tensor.Bool:
		return kindBool
	}
	return unsupported
}

func (k kind) isFloat() bool { return k == kindFloat32 || k == kindFloat64 }

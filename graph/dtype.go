package graph

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/internal/memory"
)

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

func product(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// bytesOf returns the memory of a Gorgonia value, without copying or allocating.
func bytesOf(v G.Value) ([]byte, error) {
	if isNil(v) {
		return nil, errors.New("it has no value: give it one with G.Let")
	}
	switch v := v.(type) {
	case *tensor.Dense:
		if order := v.DataOrder(); v.RequiresIterator() || order.IsColMajor() {
			return nil, errors.New("its tensor is not contiguous in C order: copy it with Materialize")
		}
		return v.Header.Raw, nil
	case *G.F32:
		return scalarBytes(v), nil
	case *G.F64:
		return scalarBytes(v), nil
	case *G.I:
		return scalarBytes(v), nil
	case *G.I32:
		return scalarBytes(v), nil
	case *G.I64:
		return scalarBytes(v), nil
	case *G.U8:
		return scalarBytes(v), nil
	case *G.B:
		return scalarBytes(v), nil
	}
	return nil, fmt.Errorf("its value is a %T, not a dense tensor or a scalar", v)
}

func isNil(v G.Value) bool {
	pointer := reflect.ValueOf(v)
	return v == nil || pointer.Kind() == reflect.Pointer && pointer.IsNil()
}

func scalarBytes[T any](p *T) []byte { return memory.As[byte](unsafe.Slice(p, 1)) }

// valueOver returns a Gorgonia value that shares data.
func valueOver(dtype tensor.Dtype, shape []int, data []byte) G.Value {
	switch dtype {
	case tensor.Float32:
		return over[float32, G.F32](shape, data)
	case tensor.Float64:
		return over[float64, G.F64](shape, data)
	case tensor.Int32:
		return over[int32, G.I32](shape, data)
	case tensor.Int64:
		return over[int64, G.I64](shape, data)
	case tensor.Int:
		return over[int, G.I](shape, data)
	case tensor.Uint8:
		return over[uint8, G.U8](shape, data)
	default:
		return over[bool, G.B](shape, data)
	}
}

func over[T, Scalar any](shape []int, data []byte) G.Value {
	if len(shape) == 0 {
		return any(&memory.As[Scalar](data)[0]).(G.Value)
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(memory.As[T](data)))
}

func cloneBytes(data []byte) []byte {
	clone := memory.Zeros[byte](len(data))
	copy(clone, data)
	return clone
}

// contiguousBytes is bytesOf for a value that may be a view, which it copies.
func contiguousBytes(v G.Value) ([]byte, error) {
	if t, ok := v.(*tensor.Dense); ok && t != nil && t.IsMaterializable() {
		v = t.Materialize()
	}
	return bytesOf(v)
}

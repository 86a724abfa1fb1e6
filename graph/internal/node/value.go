package node

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/internal/memory"
)

// DataOf returns v.Data(), and keeps v alive while that method holds its memory as a uintptr.
func DataOf(v G.Value) any {
	if isNil(v) {
		return nil
	}
	defer runtime.KeepAlive(v)
	return v.Data()
}

// Bytes returns the memory of a Gorgonia value, without copying or allocating.
func Bytes(v G.Value) ([]byte, error) {
	if isNil(v) {
		return nil, errors.New("it has no value: give it one with G.Let")
	}
	switch v := v.(type) {
	case error: // a graph.NotKept
		return nil, v
	case *tensor.Dense:
		if order := v.DataOrder(); v.RequiresIterator() || order.IsColMajor() {
			return nil, errors.New("its tensor is not contiguous in C order: copy it with Materialize")
		}
		return v.Header.Raw, nil
	case *G.F32:
		return ScalarBytes(v), nil
	case *G.F64:
		return ScalarBytes(v), nil
	case *G.I:
		return ScalarBytes(v), nil
	case *G.I32:
		return ScalarBytes(v), nil
	case *G.I64:
		return ScalarBytes(v), nil
	case *G.U8:
		return ScalarBytes(v), nil
	case *G.B:
		return ScalarBytes(v), nil
	}
	return nil, fmt.Errorf("its value is a %T, not a dense tensor or a scalar", v)
}

func isNil(v G.Value) bool {
	pointer := reflect.ValueOf(v)
	return v == nil || pointer.Kind() == reflect.Pointer && pointer.IsNil()
}

// ScalarBytes returns the memory that p points to.
func ScalarBytes[T any](p *T) []byte { return memory.As[byte](unsafe.Slice(p, 1)) }

// ValueOver returns a Gorgonia value that shares data.
func ValueOver(dtype tensor.Dtype, shape []int, data []byte) G.Value {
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

// CloneBytes returns a copy that is aligned for any dtype.
func CloneBytes(data []byte) []byte {
	clone := memory.Zeros[byte](len(data))
	copy(clone, data)
	return clone
}

// Materialized returns v, or a copy of it if it is a view.
func Materialized(v G.Value) G.Value {
	if t, ok := v.(*tensor.Dense); ok && t != nil && t.IsMaterializable() {
		return t.Materialize()
	}
	return v
}

// ContiguousBytes is bytesOf for a value that may be a view, which it copies.
func ContiguousBytes(v G.Value) ([]byte, error) { return Bytes(Materialized(v)) }

// Overlap reports whether a and b share a byte.
func Overlap(a, b []byte) bool {
	startA, startB := uintptr(elementwise.AddressOf(a)), uintptr(elementwise.AddressOf(b))
	return startA < startB+uintptr(len(b)) && startB < startA+uintptr(len(a))
}

package graph

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/internal/memory"
)

// DataOf returns v.Data(), or nil if v is nil. Call it in place of that method, which holds a tensor's memory for a
// while only as a uintptr: if the call is the tensor's last use, the collector can free the slice that it returns.
// The typed methods of tensor.Dense, such as Float32s, are safe too.
func DataOf(v G.Value) any {
	if isNil(v) {
		return nil
	}
	defer runtime.KeepAlive(v)
	return v.Data()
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

// materialized returns v, or a copy of it if it is a view.
func materialized(v G.Value) G.Value {
	if t, ok := v.(*tensor.Dense); ok && t != nil && t.IsMaterializable() {
		return t.Materialize()
	}
	return v
}

// contiguousBytes is bytesOf for a value that may be a view, which it copies.
func contiguousBytes(v G.Value) ([]byte, error) { return bytesOf(materialized(v)) }

func overlap(a, b []byte) bool {
	startA, startB := uintptr(pointerTo(a)), uintptr(pointerTo(b))
	return startA < startB+uintptr(len(b)) && startB < startA+uintptr(len(a))
}

func pointerTo[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func slice[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

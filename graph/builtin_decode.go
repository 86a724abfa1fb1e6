package graph

import (
	"reflect"
	"strings"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Gorgonia's ops are unexported types with unexported fields. This file is the only one that touches them, by
// reflection. The tests of the built-in ops fail if a release of Gorgonia changes one.

// A builtin is one of Gorgonia's own ops. Its name is that of its type, and empty for any other op.
type builtin struct {
	name   string
	fields reflect.Value
}

var gorgoniaPath = reflect.TypeFor[G.Node]().PkgPath()

func decode(op G.Op) builtin {
	v := reflect.Indirect(reflect.ValueOf(op))
	if !v.IsValid() || v.Type().PkgPath() != gorgoniaPath || v.Kind() != reflect.Struct {
		return builtin{}
	}
	// Only the fields of an addressable copy can be read in full.
	fields := reflect.New(v.Type()).Elem()
	fields.Set(v)
	return builtin{v.Type().Name(), fields}
}

func field[T any](op builtin, name string) T {
	f := op.fields.FieldByName(name)
	value := reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
	var result T
	reflect.ValueOf(&result).Elem().Set(value.Convert(reflect.TypeFor[T]()))
	return result
}

// symbolOf returns the sign or name of an elementwise op's function.
func symbolOf(op G.Op) string {
	symbol, _, _ := strings.Cut(op.String(), " ")
	return symbol
}

// The values of a linAlgBinOp's operator.
const (
	matrixMatrix = iota
	matrixVector
	vectorVector
	outerProduct
	batchedMatrix
)

func (op builtin) product() (operator int, transA, transB bool) {
	return field[int](op, "āBinaryOperator"), field[bool](op, "transA"), field[bool](op, "transB")
}

func (op builtin) axis() int      { return field[int](op, "axis") }
func (op builtin) along() int     { return field[int](op, "along") }
func (op builtin) axes() []int    { return field[[]int](op, "along") }
func (op builtin) pattern() []int { return field[[]int](op, "pattern") }
func (op builtin) isLog() bool    { return field[bool](op, "isLog") }

func (op builtin) training() bool { return field[bool](op, "training") }

func (op builtin) padsEvenly() bool {
	return field[int](op, "padNorth") == field[int](op, "padSouth") && field[int](op, "padWest") == field[int](op, "padEast")
}

// windows returns the geometry of an im2colOp, an avgPoolOp, or the backward op of either.
func (op builtin) windows() (down, across window) {
	along := func(taps, axis, side string) window {
		if strings.HasPrefix(op.name, "avgPool") {
			return window{field[int](op, taps), field[int](op, "pad"+side), field[int](op, "stride"+axis), 1}
		}
		return window{field[int](op, taps), field[int](op, "pad"+axis), field[int](op, "stride"+axis), field[int](op, "dilation"+axis)}
	}
	return along("h", "H", "North"), along("w", "W", "West")
}

// span returns the range of a sliceOp or a sliceIncrOp, given the length of its axis.
func (op builtin) span(length int) (start, end, step int) {
	s := field[tensor.Slice](op, "Slice")
	if s == nil {
		return 0, length, 1
	}
	return s.Start(), min(s.End(), length), max(s.Step(), 1)
}

// readTarget returns where a node made by G.Read puts its value, and nil for any other op.
func readTarget(op G.Op) *G.Value {
	if b := decode(op); b.name == "readOp" {
		return field[*G.Value](b, "into")
	}
	return nil
}

func isConstant(op G.Op) bool { return strings.HasPrefix(decode(op).name, "constant") }

func readsOnlyShape(op G.Op) bool { return decode(op).name == "sizeOp" }

// makesView reports whether, on Gorgonia's machines, the op's value can share its input's memory.
func makesView(op G.Op) bool {
	name := decode(op).name
	return name == "reshapeOp" || name == "sliceOp" || name == "transposeOp"
}

var childrenField, _ = reflect.TypeFor[G.Node]().FieldByName("children")

// ownChildren returns n's own list of its inputs. ExprGraph.From finds n through a cache of positions, and gives
// another node's inputs once Gorgonia has deleted one.
func ownChildren(n *G.Node) G.Nodes {
	return *(*G.Nodes)(unsafe.Add(unsafe.Pointer(n), childrenField.Offset))
}

var derivField, _ = reflect.TypeFor[G.Node]().FieldByName("deriv")

// setDeriv sets what n.Deriv returns. G.SetDerivOf cannot clear it.
func setDeriv(n, gradient *G.Node) {
	*(**G.Node)(unsafe.Add(unsafe.Pointer(n), derivField.Offset)) = gradient
}

// isLeftoverGradient reports whether G.Grad made n as the gradient of a node that nobody asked about.
func isLeftoverGradient(n *G.Node) bool { return inGradient(n) && len(n.DerivOf()) == 0 }

// inGradient reports whether G.Grad made n as a gradient, or as a term of one.
func inGradient(n *G.Node) bool {
	return reflect.ValueOf(n).Elem().FieldByName("group").String() == "gradients"
}

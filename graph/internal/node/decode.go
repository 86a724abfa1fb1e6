package node

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Gorgonia's ops are unexported types with unexported fields. This file is the only one that touches them, by
// reflection. The tests of the built-in ops fail if a release of Gorgonia changes one.

// A Builtin is one of Gorgonia's own ops. Its name is that of its type, and empty for any other op.
type Builtin struct {
	Name   string
	fields reflect.Value
}

var gorgoniaPath = reflect.TypeFor[G.Node]().PkgPath()

// Decode returns a copy of an op's fields.
func Decode(op G.Op) Builtin {
	v := reflect.Indirect(reflect.ValueOf(op))
	if !v.IsValid() || v.Type().PkgPath() != gorgoniaPath || v.Kind() != reflect.Struct {
		return Builtin{}
	}
	// Only the fields of an addressable copy can be read in full.
	fields := reflect.New(v.Type()).Elem()
	fields.Set(v)
	return Builtin{v.Type().Name(), fields}
}

func field[T any](op Builtin, name string) T {
	f := op.fields.FieldByName(name)
	value := reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
	var result T
	reflect.ValueOf(&result).Elem().Set(value.Convert(reflect.TypeFor[T]()))
	return result
}

// SymbolOf returns the sign or name of an elementwise op's function.
func SymbolOf(op G.Op) string {
	symbol, _, _ := strings.Cut(op.String(), " ")
	return symbol
}

// The values of a linAlgBinOp's operator.
const (
	MatrixMatrix = iota
	MatrixVector
	VectorVector
	OuterProduct
	BatchedMatrix
)

// These read the fields of the same names, and panic on an op that has none.

func (op Builtin) Product() (operator int, transA, transB bool) {
	return field[int](op, "āBinaryOperator"), field[bool](op, "transA"), field[bool](op, "transB")
}

func (op Builtin) Axis() int            { return field[int](op, "axis") }
func (op Builtin) Along() int           { return field[int](op, "along") }
func (op Builtin) Axes() []int          { return field[[]int](op, "along") }
func (op Builtin) Pattern() []int       { return field[[]int](op, "pattern") }
func (op Builtin) IsLog() bool          { return field[bool](op, "isLog") }
func (op Builtin) Probability() float64 { return field[float64](op, "probability") }
func (op Builtin) Momentum() float64    { return field[float64](op, "momentum") }
func (op Builtin) Epsilon() float64     { return field[float64](op, "epsilon") }

// PadsEvenly reports whether a pooling pads opposite sides alike.
func (op Builtin) PadsEvenly() bool {
	return field[int](op, "padNorth") == field[int](op, "padSouth") && field[int](op, "padWest") == field[int](op, "padEast")
}

// Span returns the range of a sliceOp or a sliceIncrOp, given the length of its axis.
func (op Builtin) Span(length int) (start, end, step int) {
	s := field[tensor.Slice](op, "Slice")
	if s == nil {
		return 0, length, 1
	}
	return s.Start(), min(s.End(), length), max(s.Step(), 1)
}

// ReadTarget returns where a node made by G.Read puts its value, and nil for any other op.
func ReadTarget(op G.Op) *G.Value {
	if b := Decode(op); b.Name == "readOp" {
		return field[*G.Value](b, "into")
	}
	return nil
}

// IsConstant reports whether G.NewConstant made the op.
func IsConstant(op G.Op) bool { return strings.HasPrefix(Decode(op).Name, "constant") }

// ReadsOnlyShape reports whether the op leaves its input's elements unread.
func ReadsOnlyShape(op G.Op) bool { return Decode(op).Name == "sizeOp" }

// MakesView reports whether, on Gorgonia's machines, the op's value can share its input's memory.
func MakesView(op G.Op) bool {
	name := Decode(op).Name
	return name == "reshapeOp" || name == "sliceOp" || name == "transposeOp"
}

var childrenField, _ = reflect.TypeFor[G.Node]().FieldByName("children")

// ownChildren returns n's own list of its inputs. ExprGraph.From finds n through a cache of positions, and gives
// another node's inputs once Gorgonia has deleted one.
func ownChildren(n *G.Node) G.Nodes {
	return *(*G.Nodes)(unsafe.Add(unsafe.Pointer(n), childrenField.Offset))
}

var derivField, _ = reflect.TypeFor[G.Node]().FieldByName("deriv")

// SetDeriv sets what n.Deriv returns. G.SetDerivOf cannot clear it.
func SetDeriv(n, gradient *G.Node) {
	*(**G.Node)(unsafe.Add(unsafe.Pointer(n), derivField.Offset)) = gradient
}

// IsLeftoverGradient reports whether G.Grad made n as the gradient of a node that nobody asked about.
func IsLeftoverGradient(n *G.Node) bool { return InGradient(n) && len(n.DerivOf()) == 0 }

// InGradient reports whether G.Grad made n as a gradient, or as a term of one.
func InGradient(n *G.Node) bool {
	return reflect.ValueOf(n).Elem().FieldByName("group").String() == "gradients"
}

// Applies reports whether n is the built-in elementwise op with the given symbol.
func Applies(n *G.Node, symbol string) bool {
	return strings.HasPrefix(Decode(n.Op()).Name, "elem") && SymbolOf(n.Op()) == symbol
}

// Children returns n's inputs, in order.
func Children(n *G.Node) []*G.Node { return slices.Clone(ownChildren(n)) }

// Users returns the nodes that have n as an input.
func Users(n *G.Node) []*G.Node {
	var users []*G.Node
	for _, user := range n.Graph().AllNodes() {
		if slices.Contains(ownChildren(user), n) {
			users = append(users, user)
		}
	}
	return users
}

// A Window is the geometry of a convolution or a pooling along one axis of an image.
type Window struct{ Taps, Pad, Stride, Dilation int }

// Windows returns the geometry of an im2colOp, of a pooling, or of the backward op of either.
func (op Builtin) Windows() (down, across Window) {
	along := func(taps, axis, side string) Window {
		if strings.Contains(op.Name, "Pool") {
			return Window{field[int](op, taps), field[int](op, "pad"+side), field[int](op, "stride"+axis), 1}
		}
		return Window{field[int](op, taps), field[int](op, "pad"+axis), field[int](op, "stride"+axis), field[int](op, "dilation"+axis)}
	}
	if strings.HasPrefix(op.Name, "maxPool") {
		// Given four pads, Gorgonia puts the second and the fourth before the image. Given two, the sides are equal.
		return along("h", "H", "South"), along("w", "W", "East")
	}
	return along("h", "H", "North"), along("w", "W", "West")
}

var boundField, _ = reflect.TypeFor[G.Node]().FieldByName("boundTo")

// SetValue replaces all that n holds. G.UnsafeLet would leave it the gradient that a TapeMachine has bound.
func SetValue(n *G.Node, v G.Value) {
	*(*G.Value)(unsafe.Add(unsafe.Pointer(n), boundField.Offset)) = v
}

// live returns the address of a field of an op that Gorgonia holds by pointer, and so can change between runs.
func live[T any](op G.Op, name string) *T {
	f := reflect.ValueOf(op).Elem().FieldByName(name)
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Interface().(*T)
}

// TrainingFlag returns the mode of a Dropout or a BatchNorm, and nil for any other op.
func TrainingFlag(op G.Op) *bool {
	switch Decode(op).Name {
	case "dropoutOp":
		return live[bool](op, "isTraining")
	case "BatchNormOp":
		return live[bool](op, "training")
	}
	return nil
}

// Bounds returns where a sliceOp keeps its range, which G.UnsafeLet can replace, and nil for any other op.
func Bounds(op G.Op) *tensor.Slice {
	if Decode(op).Name != "sliceOp" {
		return nil
	}
	return live[tensor.Slice](op, "Slice")
}

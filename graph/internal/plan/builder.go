package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
)

// maxElements bounds one array, so that sizes in bytes cannot overflow.
const maxElements = 1 << (unsafe.Sizeof(int(0))*5 + 2)

// A Step is one elementwise function or one kernel call.
type Step struct {
	Node   *G.Node // the node being lowered when the step was made
	fn     elementwise.Fn
	kernel any // nil for an elementwise step
	in     []Value
	Writes []*Array // the versions of state it ends
	Out    []*Array // the versions that follow those, then its outputs
	shapes [][]int  // of Out

	guard        Guard
	cost, reason string // set if the step is a Cost
}

// FnName names an elementwise step for a person.
func (s *Step) FnName() string {
	if s.fn == elementwise.Convert && len(s.Writes) > 0 {
		return "Assign"
	}
	return s.fn.String()
}

// Costing marks the step that gave v as work that the graph does not show.
func Costing(v Value, kind, reason string) Value {
	v.Array.Producer.cost, v.Array.Producer.reason = kind, reason
	return v
}

// A Builder records what ops lower to. Its methods check their arguments; a failed check ends the lowering,
// and Try returns it as an error. graph.Builder has the full rules of the methods that it passes on.
type Builder struct {
	Node      *G.Node
	Steps     []*Step
	arrays    int
	known     map[stepKey]*Step
	constants map[constantKey]*Array
	// transposed has the arrays of which there is a transposed copy.
	transposed map[*Array]bool
}

type stepKey struct {
	kernel   any
	fn       elementwise.Fn
	operands string
}

// A constantKey identifies a scalar by its bits and a tensor by its address.
type constantKey struct {
	dtype   tensor.Dtype
	bits    string
	address *byte
	size    int
}

// NewBuilder returns a builder with no steps.
func NewBuilder() *Builder {
	return &Builder{known: map[stepKey]*Step{}, constants: map[constantKey]*Array{}, transposed: map[*Array]bool{}}
}

// failure carries a failed check up to try.
type failure struct{ error }

// Try runs a lowering and returns its failed check, if any. Ops and Gorgonia can panic too, on a zero Value or a
// node without a type, and that is an error as well.
func Try(lower func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	lower()
	return nil
}

// Check fails the lowering with the given message unless ok.
func (b *Builder) Check(ok bool, format string, args ...any) {
	if !ok {
		panic(failure{fmt.Errorf(format, args...)})
	}
}

// Expect checks that v, called name in the error, has the dtype and shape. An axis of -1 may have any length.
// It returns v's shape.
func (b *Builder) Expect(name string, v Value, dtype tensor.Dtype, shape ...int) []int {
	b.Check(v.Dtype() == dtype, "%s is %v, want %v", name, v.Dtype(), dtype)
	fits := slices.EqualFunc(v.Shape, shape, func(got, want int) bool { return want < 0 || got == want })
	b.Check(fits, "%s has shape %v, want %s", name, v.Shape, strings.ReplaceAll(fmt.Sprint(shape), "-1", "any"))
	return v.CloneShape()
}

// NewArray returns an array that nothing produces yet.
func (b *Builder) NewArray(dtype tensor.Dtype, shape []int) *Array {
	b.Check(elementwise.KindOf(dtype) != elementwise.Unsupported, "dtype %v is not supported", dtype)
	size := 1
	for _, n := range shape {
		b.Check(n > 0, "shape %v has no elements", shape)
		b.Check(n <= maxElements/size, "shape %v is too large", shape)
		size *= n
	}
	b.arrays++
	return &Array{id: b.arrays, Dtype: dtype, Size: size}
}

// Constant returns a value that no run changes, in value's own memory unless that is a view.
func (b *Builder) Constant(value G.Value) Value {
	data, err := node.ContiguousBytes(value)
	b.Check(err == nil, "constant: %v", err)
	return b.constant(value.Dtype(), value.Shape(), data)
}

// Scalar returns x as a constant of the given dtype.
func (b *Builder) Scalar(dtype tensor.Dtype, x float64) Value {
	return b.Cast(b.constant(tensor.Float64, nil, node.ScalarBytes(&x)), dtype)
}

func (b *Builder) constant(dtype tensor.Dtype, shape []int, data []byte) Value {
	a := b.NewArray(dtype, shape)
	a.Constant = data[:a.Bytes()]
	key := constantKey{dtype: dtype, address: &data[0], size: a.Size}
	if a.Size == 1 {
		key = constantKey{dtype: dtype, bits: string(a.Constant)}
	}
	if b.constants[key] == nil {
		b.constants[key] = a
	}
	return ViewOf(b.constants[key], shape)
}

// Call launches a kernel. It returns the next version of each of c.State, followed by each of c.Out.
func (b *Builder) Call(c Call) []Value {
	s := &Step{kernel: c.Kernel}
	for _, v := range c.In {
		s.in = append(s.in, b.Contiguous(v))
	}
	return b.emit(s, c.State, c.Out)
}

// CallOne launches a kernel with one output.
func (b *Builder) CallOne(k any, dtype tensor.Dtype, shape []int, in ...Value) Value {
	return b.Call(Call{Kernel: k, In: in, Out: []Type{{dtype, shape}}})[0]
}

// emit completes a step and records it, unless an equal one is already there.
func (b *Builder) emit(s *Step, state []Value, out []Type) []Value {
	for _, v := range s.in {
		b.Check(len(v.Coalesced().Shape) <= MaxAxes, "a view of shape %v has more than %d axes", v.Shape, MaxAxes)
	}
	var shapes [][]int
	for _, v := range state {
		b.Check(v.Array.Input != nil && v.Whole(),
			"only an input, or a version of one that a write gave, can be written in place")
		b.Check(!slices.Contains(s.Writes, v.Array), "state %q is written twice in one call", v.Array.Input.Name())
		next := b.NewArray(v.Dtype(), v.Shape)
		next.Input = v.Array.Input
		s.Writes, s.Out, shapes = append(s.Writes, v.Array), append(s.Out, next), append(shapes, v.Shape)
	}
	for _, t := range out {
		s.Out, shapes = append(s.Out, b.NewArray(t.Dtype, t.Shape)), append(shapes, t.Shape)
	}

	key, mergeable := s.key()
	if earlier := b.known[key]; mergeable && earlier != nil {
		s = earlier
	} else {
		s.Node, s.shapes = b.Node, shapes
		for _, a := range s.Out {
			a.Producer = s
		}
		b.Steps = append(b.Steps, s)
		if mergeable {
			b.known[key] = s
		}
	}

	results := make([]Value, len(s.Out))
	for i, a := range s.Out {
		results[i] = ViewOf(a, shapes[i])
	}
	return results
}

func (s *Step) key() (key stepKey, mergeable bool) {
	if len(s.Writes) > 0 || s.kernel != nil && !reflect.ValueOf(s.kernel).Comparable() {
		return stepKey{}, false
	}
	var text strings.Builder
	for _, v := range s.in {
		c := v.Coalesced()
		fmt.Fprint(&text, c.Array.id, c.Shape, c.Strides, c.Offset, ";")
	}
	for _, a := range s.Out {
		fmt.Fprint(&text, a.Dtype, a.Size, ";")
	}
	return stepKey{s.kernel, s.fn, text.String()}, true
}

// Copier returns a step that copies a contiguous value. It is a kernel call, so that fusion leaves it alone.
func (b *Builder) Copier(node *G.Node, v Value) *Step {
	clone := b.NewArray(v.Dtype(), v.Shape)
	clone.Producer = &Step{Node: node, kernel: Concat{Outer: 1}, in: []Value{v}, Out: []*Array{clone}}
	return clone.Producer
}

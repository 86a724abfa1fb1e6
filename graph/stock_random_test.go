package graph_test

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
	"pgregory.net/rapid"
)

// A stockTerm is a node made by Gorgonia's own constructors, with what plain float64 loops make of it.
type stockTerm struct {
	node   *G.Node
	value  ndarray
	slopes map[*G.Node]ndarray // by input: the derivative along that input's direction. An input's own is that direction.
	used   bool
}

// A stockGraph grows by one op at a time, and takes none that is near a kink or outside its domain.
type stockGraph struct {
	*rapid.T
	g         *G.ExprGraph
	dtype     tensor.Dtype
	terms     []*stockTerm
	inputs    []*stockTerm
	seed      uint64
	ops       []string
	softmaxes map[*G.Node]string
}

func (s *stockGraph) between(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(s.T, "n") }

// evenly draws from 0 to n-1. Rapid's own draws favour small numbers.
func (s *stockGraph) evenly(n int) int {
	return int(random(rapid.Uint64().Draw(s.T, "choice")+s.seed, 0, 1<<20).data[0]) % n
}

func (s *stockGraph) numbers(lo, hi float64, shape ...int) ndarray {
	s.seed++
	return random(s.seed, lo, hi, shape...)
}

func (s *stockGraph) length() int { return []int{1, 2, 3, 5, 7}[s.evenly(5)] }

func (s *stockGraph) newInput(shape ...int) *stockTerm {
	value := s.numbers([]float64{-2, 0.5}[s.between(0, 1)], 2, shape...)
	n := input(s.g, s.dtype, value)
	t := &stockTerm{node: n, value: value, slopes: map[*G.Node]ndarray{n: s.numbers(-1, 1, shape...)}}
	s.terms, s.inputs = append(s.terms, t), append(s.inputs, t)
	return t
}

// operand draws a term of a shape, the latest most often, or else makes an input.
func (s *stockGraph) operand(shape ...int) *stockTerm {
	var fit []*stockTerm
	for _, t := range slices.Backward(s.terms) {
		if slices.Equal(t.value.shape, shape) {
			fit = append(fit, t)
		}
	}
	if i := s.evenly(len(fit) + 1); i < len(fit) {
		return fit[i]
	}
	return s.newInput(shape...)
}

// moved evaluates an op with each operand moved by h times a direction.
func moved(want func([]ndarray) ndarray, in []*stockTerm, h float64, directions []ndarray) ndarray {
	arrays := make([]ndarray, len(in))
	for i, t := range in {
		if arrays[i] = t.value; directions != nil && directions[i].data != nil {
			arrays[i] = t.value.zip(func(x, d float64) float64 { return x + h*d }, directions[i])
		}
	}
	return want(arrays)
}

// smooth reports whether an op is finite, moderate and close to linear around its operands.
func (s *stockGraph) smooth(want func([]ndarray) ndarray, in []*stockTerm, value ndarray) bool {
	for range 3 {
		var directions []ndarray
		for _, t := range in {
			directions = append(directions, s.numbers(-1, 1, t.value.shape...))
		}
		up, down := moved(want, in, 1e-3, directions), moved(want, in, -1e-3, directions)
		for i, y := range value.data {
			if !(math.Abs(y) < 30 && math.Abs(up.data[i]+down.data[i]-2*y) < 2e-5) {
				return false
			}
		}
	}
	return true
}

// attempt turns the panics with which Gorgonia refuses some shapes into errors.
func attempt[T any](f func() (T, error)) (result T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return f()
}

// try adds an op. Its slopes are central differences of that op alone, chained forward.
func (s *stockGraph) try(c builtinCase, in ...*stockTerm) {
	value := moved(c.want, in, 0, nil)
	if len(value.data) > 300 || !s.smooth(c.want, in, value) {
		return
	}
	var nodes []*G.Node
	for _, t := range in {
		nodes = append(nodes, t.node)
	}
	n, err := attempt(func() (*G.Node, error) { return c.build(nodes) })
	if err != nil {
		return
	}
	s.Logf("%d%v = %s of %v", n.ID(), n.Shape(), c.name, idsOf(nodes))
	shape := slices.Clone([]int(n.Shape()))
	require.Len(s, value.data, len(counting(shape...).data))
	result := &stockTerm{node: n, value: value.reshape(shape...), slopes: map[*G.Node]ndarray{}}
	for _, x := range s.inputs {
		var directions []ndarray
		for _, t := range in {
			t.used, directions = true, append(directions, t.slopes[x.node])
		}
		if !c.flat && slices.ContainsFunc(directions, func(d ndarray) bool { return d.data != nil }) {
			const h = 1e-6
			slope := func(up, down float64) float64 { return (up - down) / (2 * h) }
			result.slopes[x.node] = moved(c.want, in, h, directions).zip(slope, moved(c.want, in, -h, directions)).reshape(shape...)
		}
	}
	s.terms, s.ops = append(s.terms, result), append(s.ops, c.name)
}

func idsOf(nodes []*G.Node) (ids []string) {
	for _, n := range nodes {
		ids = append(ids, fmt.Sprint(n.ID(), n.Shape()))
	}
	return ids
}

func twoInputs(name string, build func(x, y *G.Node) (*G.Node, error), want func(x, y ndarray) ndarray) builtinCase {
	return builtinCase{
		name:  name,
		build: func(in []*G.Node) (*G.Node, error) { return build(in[0], in[1]) },
		want:  func(in []ndarray) ndarray { return want(in[0], in[1]) },
	}
}

func elementwiseCase(name string, build func(x, y *G.Node) (*G.Node, error), f func(x, y float64) float64) builtinCase {
	return twoInputs(name, build, func(x, y ndarray) ndarray { return x.zip(f, y) })
}

func comparisonCase(name string, build func(x, y *G.Node, same bool) (*G.Node, error), f func(x, y float64) bool) builtinCase {
	c := elementwiseCase(name, func(x, y *G.Node) (*G.Node, error) { return build(x, y, true) },
		func(x, y float64) float64 { return truth(f(x, y)) })
	c.flat = true
	return c
}

var stockUnary = slices.CompactFunc(unaryCases(), func(a, b builtinCase) bool { return a.name == b.name })

var stockBinary = []builtinCase{
	elementwiseCase("Add", G.Add, plus), elementwiseCase("Sub", G.Sub, minus), elementwiseCase("Pow", G.Pow, math.Pow),
	elementwiseCase("HadamardProd", G.HadamardProd, times), elementwiseCase("HadamardDiv", G.HadamardDiv, divided),
	elementwiseCase("MinBetween", G.MinBetween, math.Min), elementwiseCase("MaxBetween", G.MaxBetween, math.Max),
}

var stockComparisons = []builtinCase{
	comparisonCase("Lt", G.Lt, func(x, y float64) bool { return x < y }),
	comparisonCase("Lte", G.Lte, func(x, y float64) bool { return x <= y }),
	comparisonCase("Gt", G.Gt, func(x, y float64) bool { return x > y }),
	comparisonCase("Gte", G.Gte, func(x, y float64) bool { return x >= y }),
	comparisonCase("Eq", G.Eq, func(x, y float64) bool { return x == y }),
	comparisonCase("Ne", G.Ne, func(x, y float64) bool { return x != y }),
}

// consume tries to add an op that reads x.
func (s *stockGraph) consume(x *stockTerm) {
	kinds := []func(*stockTerm){s.unary, s.unary, s.unary, s.binary, s.binary}
	if len(x.value.shape) > 0 {
		kinds = append(kinds, s.broadcast, s.product, s.reduction, s.layout, s.layout)
	}
	kinds[s.evenly(len(kinds))](x)
}

func (s *stockGraph) unary(x *stockTerm) {
	if s.evenly(12) > 0 || len(x.value.shape) == 0 {
		// See TestLogOfASoftMaxChangesItInPlace.
		if c := stockUnary[s.evenly(len(stockUnary))]; c.name != "Log" || !holdsSoftmax(x.node) {
			s.try(c, x)
		}
		return
	}
	s.try(oneInput("ConvType", nil, func(x *G.Node) (*G.Node, error) {
		return G.ConvType(G.Must(G.ConvType(x, s.dtype, f64)), f64, s.dtype)
	}, func(a ndarray) ndarray { return a }), x)
}

func (s *stockGraph) binary(x *stockTerm) {
	c := stockBinary[s.evenly(len(stockBinary))]
	if s.evenly(5) == 0 {
		c = stockComparisons[s.evenly(len(stockComparisons))]
	}
	var y *stockTerm
	switch s.evenly(6) {
	case 0:
		y = s.operand()
	case 1:
		value := ndarray{nil, []float64{[]float64{1, 1, 2, 0.5, -1}[s.evenly(5)]}}
		y = &stockTerm{node: s.g.AddNode(G.NewConstant(valueOf(s.dtype, value))), value: value}
	default:
		y = s.operand(x.value.shape...)
	}
	if s.between(0, 1) == 1 {
		x, y = y, x
	}
	if c.name != "Pow" || !holdsSoftmax(x.node) {
		s.try(c, x, y)
	}
}

// holdsSoftmax reports whether n is a softmax, or a product with one as a factor.
func holdsSoftmax(n *G.Node) bool {
	is := func(n *G.Node, op string) bool { return n.Op() != nil && strings.HasPrefix(n.Op().String(), op) }
	if is(n, "⊙") {
		for factors := n.Graph().From(n.ID()); factors.Next(); {
			if is(factors.Node().(*G.Node), "Softmax") {
				return true
			}
		}
	}
	return is(n, "Softmax")
}

func (s *stockGraph) broadcast(x *stockTerm) {
	axis := s.evenly(len(x.value.shape))
	along := []byte{byte(axis)}
	if x.value.shape[axis] == 1 {
		s.try(elementwiseCase("BroadcastHadamardProd", func(x, y *G.Node) (*G.Node, error) {
			return G.BroadcastHadamardProd(x, y, along, nil)
		}, times), x, s.operand(x.value.shapeWith(axis, s.length())...))
		return
	}
	s.try(elementwiseCase("BroadcastAdd", func(x, y *G.Node) (*G.Node, error) { return G.BroadcastAdd(x, y, nil, along) }, plus),
		x, s.operand(x.value.shapeWith(axis, 1)...))
}

func (s *stockGraph) product(x *stockTerm) {
	shape := x.value.shape
	k := shape[len(shape)-1]
	if len(shape) > 2 {
		batched := func(x, y *G.Node) (*G.Node, error) { return G.BatchedMatMul(x, y) }
		s.try(twoInputs("BatchedMatMul", batched, ndarray.matMul), x, s.operand(append(slices.Clone(shape[:len(shape)-2]), k, s.length())...))
		return
	}
	s.try(twoInputs("Mul", G.Mul, func(x, y ndarray) ndarray {
		return x.reshape(len(x.data)/k, k).matMul(y.reshape(k, len(y.data)/k))
	}), x, s.operand([][]int{{k}, {k, k}, {k, s.length()}}[s.evenly(3)]...))
}

func softmaxAlong(a ndarray, axis int) ndarray {
	return a.each(math.Exp).zip(divided, a.each(math.Exp).fold(plus, axis))
}

func meanAlong(a ndarray, axes ...int) ndarray {
	return a.fold(plus, axes...).zip(divided, a.each(func(float64) float64 { return 1 }).fold(plus, axes...))
}

func (s *stockGraph) reduction(x *stockTerm) {
	axis := s.evenly(len(x.value.shape))
	axes := [][]int{{axis}, {axis}, nil, slices.Compact([]int{0, axis})}[s.evenly(4)]
	try := func(name string, build func(*G.Node, ...int) (*G.Node, error), axes []int, want func(ndarray) ndarray) {
		s.Logf("along %v", axes)
		s.try(oneInput(name, nil, func(x *G.Node) (*G.Node, error) { return build(x, slices.Clone(axes)...) }, want), x)
	}
	switch s.evenly(4) {
	case 0:
		try("Sum", G.Sum, axes, func(a ndarray) ndarray { return a.fold(plus, axes...) })
	case 1:
		try("Max", G.Max, axes, func(a ndarray) ndarray { return a.fold(math.Max, axes...) })
	case 2:
		try("Mean", G.Mean, axes, func(a ndarray) ndarray { return meanAlong(a, axes...) })
	default:
		// Gorgonia merges the SoftMax and the LogSoftMax of one node.
		if s.softmaxes[x.node] == "" {
			s.softmaxes[x.node] = []string{"SoftMax", "LogSoftMax"}[s.evenly(2)]
		}
		if s.softmaxes[x.node] == "SoftMax" {
			try("SoftMax", G.SoftMax, []int{axis}, func(a ndarray) ndarray { return softmaxAlong(a, axis) })
		} else {
			try("LogSoftMax", G.LogSoftMax, []int{axis}, func(a ndarray) ndarray { return softmaxAlong(a, axis).each(math.Log) })
		}
	}
}

func (s *stockGraph) layout(x *stockTerm) {
	shape := x.value.shape
	axis := s.evenly(len(shape))
	switch s.evenly(4) {
	case 0:
		size := len(x.value.data)
		to := [][]int{{size}, {size / shape[axis], shape[axis]}, {shape[axis], 1, size / shape[axis]}}[s.evenly(3)]
		s.try(oneInput("Reshape", nil, func(x *G.Node) (*G.Node, error) { return G.Reshape(x, slices.Clone(to)) },
			func(a ndarray) ndarray { return a }), x)
	case 1:
		order := rapid.Permutation([]int{3, 2, 1, 0}[4-len(shape):]).Draw(s.T, "order")
		s.try(oneInput("Transpose", nil, func(x *G.Node) (*G.Node, error) { return G.Transpose(x, slices.Clone(order)...) },
			func(a ndarray) ndarray { return a.transpose(order...) }), x)
	case 2:
		start := s.evenly(shape[axis])
		step := 1 + s.evenly(min(2, shape[axis]-start))
		end := start + step*(1+s.evenly((shape[axis]-start)/step))
		s.Logf("%d:%d:%d along %d", start, end, step, axis)
		s.try(oneInput("Slice", nil, func(x *G.Node) (*G.Node, error) {
			return G.Slice(x, append(make([]tensor.Slice, axis), G.S(start, end, step))...)
		}, func(a ndarray) ndarray { return a.slice(axis, start, end, step) }), x)
	default:
		s.try(twoInputs("Concat", func(x, y *G.Node) (*G.Node, error) { return G.Concat(axis, x, y) },
			func(x, y ndarray) ndarray { return x.concat(axis, y) }),
			x, s.operand(x.value.shapeWith(axis, []int{shape[axis], s.length()}[s.evenly(2)])...))
	}
}

func drawStockGraph(t *rapid.T, dtype tensor.Dtype) *stockGraph {
	s := &stockGraph{T: t, g: G.NewGraph(), dtype: dtype, seed: rapid.Uint64().Draw(t, "seed"), softmaxes: map[*G.Node]string{}}
	shapes := append(slices.Clone(oddShapes), []int{3, 3}, []int{2, 7}, []int{3, 2, 2}, []int{2, 1, 1, 3})
	s.newInput(shapes[s.evenly(len(shapes))]...)
	for range s.between(1, 4) * s.between(3, 5) {
		s.consume(s.terms[len(s.terms)-1-s.between(0, len(s.terms)-1)])
	}
	return s
}

package plan

import (
	"slices"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/internal/fold"
)

// foldLaunches lets a product or a convolution do the work of a neighbour, while it has the values at hand: a ReLU, its
// gradient, or a transposition. Nothing else may read what lay between the two.
func foldLaunches(launches []*Launch, outputs []Output) []*Launch {
	f := folder{producer: map[*Array]int{}, readers: map[*Array]int{}}
	for _, l := range launches {
		for _, v := range l.In {
			f.readers[v.Array]++
		}
	}
	for _, o := range outputs {
		f.readers[o.Value.Array]++
	}
	for _, l := range launches {
		into, folded := f.intoProducer(l)
		if !folded {
			f.takeTranspositions(l)
			into, f.kept = len(f.kept), append(f.kept, l)
		}
		f.producer[l.Out[0]] = into
	}
	return slices.DeleteFunc(f.kept, func(l *Launch) bool { return l == nil })
}

type folder struct {
	kept     []*Launch      // nil where a later one has taken the work
	producer map[*Array]int // in kept, of each first result
	readers  map[*Array]int
}

// ownProducer returns the place of the launch that makes an input for l alone.
func (f *folder) ownProducer(l *Launch, in Value) (at int, ok bool) {
	at, ok = f.producer[in.Array]
	return at, ok && in.Whole() && f.readers[in.Array] == 1 && f.kept[at].Guard == l.Guard
}

// intoProducer gives the work of l to the launch that makes its last operand.
func (f *folder) intoProducer(l *Launch) (into int, ok bool) {
	work, operands := workOf(l)
	if work == nil {
		return 0, false
	}
	if into, ok = f.ownProducer(l, operands[len(operands)-1]); !ok {
		return 0, false
	}
	others := operands[:len(operands)-1]
	for _, v := range others {
		if from, computed := f.producer[v.Array]; !computed || from >= into || !v.Whole() || !v.Array.InArena() {
			return 0, false
		}
	}
	taker, step := f.kept[into], l.Out[0].Producer
	if !taker.take(work) {
		return 0, false
	}
	taker.In, taker.Out = slices.Concat(taker.In, others), slices.Concat(l.Out, taker.Out[1:])
	if step.kernel == nil {
		taker.folded = step.FnName()
	}
	step.cost = ""
	return into, true
}

// workOf returns what a launch could hand over, or nil.
func workOf(l *Launch) (work fold.Work, operands []Value) {
	switch k := l.Kernel.(type) {
	case Transpose:
		return fold.TransposeResult{Matrices: fold.Matrices(k)}, l.In
	case *Chain:
		if len(k.Links) > 1 || l.Writes > 0 {
			return nil, nil
		}
		for _, i := range k.Links[0].Operands {
			operands = append(operands, l.In[i])
		}
		return map[elementwise.Fn]fold.Work{elementwise.ReLU: fold.ReLU{}, elementwise.ReLUGrad: fold.ReLUGrad{}}[k.Links[0].Fn], operands
	}
	return nil, nil
}

// takeTranspositions lets l read its inputs as they are before those. A state may have been written since.
func (f *folder) takeTranspositions(l *Launch) {
	for i, v := range l.In {
		at, ok := f.ownProducer(l, v)
		if !ok {
			continue
		}
		before := f.kept[at]
		if k, ok := before.Kernel.(Transpose); ok && before.In[0].Whole() && before.In[0].Array.InArena() &&
			l.take(fold.TransposeInput{Index: i, Matrices: fold.Matrices(k)}) {
			l.In = slices.Clone(l.In)
			l.In[i], f.kept[at] = before.In[0], nil
		}
	}
}

// take gives l a kernel that does the work too, if there is one.
func (l *Launch) take(work fold.Work) bool {
	switch k := l.Kernel.(type) {
	case MatMul32:
		// The gradient's activation goes where a bias would be.
		k.ReLU, k.ReLUGrad = work == fold.ReLU{}, work == fold.ReLUGrad{} && len(l.In) == 2
		if l.folded == "" && (k.ReLU || k.ReLUGrad) {
			l.Kernel = k
			return true
		}
	case Custom:
		if both := k.Fold(work); both != nil {
			l.Kernel = both
			return true
		}
	}
	return false
}

package lanes

import (
	_ "embed"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
)

//go:embed ptx/step.ptx
var stepPTX string

// The causes that the lanes know.
const (
	going       = int32(env.Running)
	leftImage   = int32(env.LeftImage)
	noDirection = int32(env.NoDirection)
	stalled     = int32(env.Stalled)
	tooLong     = int32(env.TooLong)
)

// maxKept ends a streamline as too long if its steps are so short that it would all but never reach its limit.
const maxKept = 1 << 24

// Step takes a getter's results: it pools each point that is kept, turns the lanes whose forward half has stopped,
// and gives the next rows of the table to those that are done. tentative may be nil.
func (n Nodes) Step(grid Grid, regions Regions, points, headings, stops, tentative *G.Node, retracts bool) (*G.Node, error) {
	in := []*G.Node{n.counts, n.rows, n.lanes, n.pool, points, headings, stops}
	if tentative != nil {
		in = append(in, tentative)
	}
	return apply("StepLanes", func(b *graph.Builder, in []graph.Value) graph.Value {
		b.Expect("Points", in[4], tensor.Float32, n.state.Lanes, 3)
		b.Expect("Headings", in[5], tensor.Float32, n.state.Lanes, 3)
		b.Expect("Stop", in[6], tensor.Int32, n.state.Lanes)
		if tentative != nil {
			b.Expect("Tentative", in[7], tensor.Bool, n.state.Lanes)
		}
		k, inputs := stepKernel{grid, tentative != nil, regions.table != nil, retracts, regions.wanted}, slices.Clone(in[4:])
		if k.hasRegions {
			inputs = append(inputs, b.Const(regions.table), b.Const(regions.bits))
		}
		return b.Call(graph.Call{Kernel: k, State: in[:4], In: inputs})[0]
	}, in...)
}

// A stepKernel's inputs end with any tentative flags, and then with the two tables of any regions.
type stepKernel struct {
	grid                               Grid
	hasTentative, hasRegions, retracts bool
	wanted                             uint32
}

// A stepper is the kernel bound to the CPU's memory.
type stepper struct {
	Grid
	counts *Counts
	rows   []row
	pool   []entry

	regions  []region
	bits     []uint32
	wanted   uint32
	retracts bool
}

func (k stepKernel) CPU(args graph.Args) []graph.Task {
	s := &stepper{Grid: k.grid, counts: &graph.Data[Counts](args.State[0])[0], rows: graph.Data[row](args.State[1]), pool: graph.Data[entry](args.State[3]), wanted: k.wanted, retracts: k.retracts}
	if last := len(args.In) - 1; k.hasRegions {
		s.regions, s.bits = graph.Data[region](args.In[last-1]), graph.Data[uint32](args.In[last])
	}
	lanes, stops := graph.Data[lane](args.State[2]), graph.Data[int32](args.In[2])
	points, headings := graph.Data[[3]float32](args.In[0]), graph.Data[[3]float32](args.In[1])
	tentative := make([]bool, len(lanes))
	if k.hasTentative {
		tentative = graph.Data[bool](args.In[3])
	}
	return serial(func() {
		for i := range lanes {
			l := &lanes[i]
			if l.active != 0 {
				stop := stops[i]
				if stop == going {
					stop = s.move(l, &points[i], &headings[i], tentative[i])
				}
				if stop != going || l.firmMarks&excluded != 0 {
					s.endHalf(l, stop)
				}
			}
			if l.active == 0 {
				s.refill(l)
			}
		}
	})
}

func negated(v [3]float32) [3]float32 { return [3]float32{-v[0], -v[1], -v[2]} }

// confirm makes all its points firm.
func (l *lane) confirm() { l.firmSteps, l.firmLengthMM, l.firmMarks = l.steps, l.lengthMM, l.marks }

// move keeps a point, or says why not.
func (s *stepper) move(l *lane, point, heading *[3]float32, tentative bool) (stop int32) {
	if !s.Contains(*point) {
		return leftImage
	}
	stepMM := s.distanceMM(point, &l.point)
	switch {
	case stepMM == 0:
		return stalled
	case l.lengthMM+stepMM > s.maxMM || l.kept == maxKept:
		return tooLong
	case l.half|l.steps == 0:
		l.back = negated(*heading)
	}
	if s.retracts {
		l.confirm()
	}
	l.point, l.heading, l.lengthMM = *point, *heading, l.lengthMM+stepMM
	l.steps++
	l.kept++
	if s.regions != nil {
		l.marks |= marksAt(s.regions, s.bits, point)
	}
	if !tentative && !s.retracts {
		l.confirm()
	}
	s.offer(l.row, l.steps*(1-2*l.half), point)
	return going
}

func (s *stepper) offer(r, place int32, point *[3]float32) {
	c := s.counts
	if c.Replay != 0 && s.rows[r].outputPlace(place, c.Window, len(s.pool)) < 0 {
		return
	}
	if c.Pooled < int64(len(s.pool)) {
		e := &s.pool[c.Pooled]
		e.row, e.place, e.point = r, place, *point
	}
	c.Pooled++
}

func (s *stepper) endHalf(l *lane, stop int32) {
	c, r := s.counts, &s.rows[l.row]
	if s.retracts && stop != noDirection {
		l.confirm()
	}
	if c.Replay == 0 {
		r.steps[l.half], r.stops[l.half] = l.firmSteps, stop
	}
	l.kept -= l.steps - l.firmSteps
	l.steps, l.firmSteps, l.lengthMM, l.marks = 0, 0, l.firmLengthMM, l.firmMarks
	dropped, barred := stop == tooLong && s.keepLong == 0, l.marks&excluded != 0
	if l.half == 0 && !dropped && !barred && s.oneWay == 0 {
		l.half, l.point, l.heading = 1, r.seed, l.back
		return
	}
	l.active = 0
	if c.Finished++; c.Replay != 0 {
		return
	}
	short := !dropped && s.oneWay == 0 && (l.kept == 0 || l.lengthMM < s.minMM)
	rejected := barred || !short && !dropped && l.marks != s.wanted
	switch {
	case rejected:
		c.Rejected++
	case short:
		c.TooShort++
	case r.stops[0] == tooLong || stop == tooLong:
		c.TooLong++
	}
	if !short && !dropped && !rejected {
		r.size = l.kept + 1
	}
}

// refill gives an idle lane the next row that this pass wants, if there is one.
func (s *stepper) refill(l *lane) {
	for c := s.counts; c.Next < c.Rows; c.Finished++ {
		i := int32(c.Next)
		r := &s.rows[i]
		if c.Next++; c.Replay == 0 || r.size > 0 && r.offset+int64(r.size) > c.Window && r.offset < c.Window+int64(len(s.pool)) {
			*l = lane{index: r.index, key: r.key, point: r.seed, heading: r.direction, back: negated(r.direction), active: 1, row: i, branch: r.branch}
			l.marks = marksAt(s.regions, s.bits, &r.seed)
			l.firmMarks = l.marks
			s.offer(i, 0, &r.seed)
			return
		}
	}
}

func (k stepKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	var tentative, regions, bits graph.CUDABuffer
	if last := len(args.In) - 1; k.hasRegions {
		regions, bits = args.In[last-1], args.In[last]
	}
	if k.hasTentative {
		tentative = args.In[3]
	}
	s, lanes := args.State, lengthOf[lane](args.State[2])
	return threadPerItem(stepPTX, "lanes_step", lanes,
		s[0], s[1], s[2], s[3], args.In[0], args.In[1], args.In[2], tentative, k.grid.onDevice(args), lanes, lengthOf[entry](s[3]),
		regions, bits, lengthOf[region](regions), uint64(k.wanted), k.retracts)
}

package graph

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/memory"
)

// A Timing is how long one step of a program takes.
type Timing struct {
	// Step is an index into Explanation.Steps.
	Step int `json:"step"`
	// Origin is the step's node.
	Origin
	// Kernel names what the step does, for a person.
	Kernel string `json:"kernel"`
	// Time is the median over the runs.
	Time time.Duration `json:"nanoseconds"`
}

// Profile is Run, but times each step, and returns the slowest first. It runs the steps of a group one by one and
// waits after every step, so on a GPU each time includes a launch and a wait that a real run does not pay.
func (p *Program) Profile(ctx context.Context, times int) ([]Timing, error) {
	if times < 1 {
		return nil, fmt.Errorf("cannot profile %d runs", times)
	}
	samples := make([][]time.Duration, len(p.plan.Launches))
	err := p.runBy(ctx, times, func(i int) error {
		start := time.Now()
		err := p.executable.Step(i)
		samples[i] = append(samples[i], time.Since(start))
		return err
	})
	if err != nil {
		return nil, err
	}
	timings := make([]Timing, len(samples))
	for i, l := range p.plan.Launches {
		slices.Sort(samples[i])
		timings[i] = Timing{i, originOf(l.Node), l.KernelName(), samples[i][(times-1)/2]}
	}
	slices.SortStableFunc(timings, func(a, b Timing) int { return cmp.Compare(b.Time, a.Time) })
	return timings, nil
}

// runBy is Run with the host in charge of each step.
func (p *Program) runBy(ctx context.Context, times int, step func(i int) error) error {
	if err := p.begin(ctx, times); err != nil || times == 0 {
		return err
	}
	// A run of no steps brings the inputs to the device before, and the results and state from it after, error or not.
	if err := p.executable.Run(ctx, 0); err != nil {
		return err
	}
	err := p.stepThrough(ctx, times, step)
	if err := cmp.Or(err, p.executable.Run(ctx, 0)); err != nil {
		return err
	}
	return p.showResults()
}

func (p *Program) stepThrough(ctx context.Context, times int, step func(i int) error) error {
	for range times {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range p.plan.Launches {
			if err := step(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkedStep runs a step, and returns an error if it has made a NaN or an infinity.
func (p *Program) checkedStep(i int) error {
	if err := p.executable.Step(i); err != nil {
		return err
	}
	l := p.plan.Launches[i]
	for j, a := range l.Out {
		if _, read := p.plan.Arena.LastRead[a]; !read && j >= l.Writes {
			continue // workspace holds anything
		}
		found, err := p.firstNonFinite(a)
		if err != nil {
			return err
		} else if found == "" {
			continue
		}
		for _, v := range l.In {
			if v.Array.Input != nil && !slices.ContainsFunc(l.Out, func(o *plan.Array) bool { return o.Input == v.Array.Input }) {
				if before, _ := p.firstNonFinite(v.Array); before != "" {
					return fmt.Errorf("%s gave %s; its input %q holds %s", node.Describe(l.Node), found, v.Array.Input.Name(), before)
				}
			}
		}
		return fmt.Errorf("%s gave %s", node.Describe(l.Node), found)
	}
	return nil
}

// firstNonFinite describes an array's first NaN or infinity, or returns "".
func (p *Program) firstNonFinite(a *plan.Array) (string, error) {
	if !elementwise.KindOf(a.Dtype).IsFloat() {
		return "", nil
	}
	data, err := p.executable.Peek(a)
	if elementwise.KindOf(a.Dtype) == elementwise.Float32 {
		return nonFinite(memory.As[float32](data)), err
	}
	return nonFinite(memory.As[float64](data)), err
}

func nonFinite[T float32 | float64](values []T) string {
	for i, x := range values {
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			return fmt.Sprintf("%v at element %d", x, i)
		}
	}
	return ""
}

package graph

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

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

// Profile is Run, but times each step, and returns the slowest first. It waits after every step, so on a GPU each
// time includes a launch and a wait that a real run does not pay.
func (p *Program) Profile(ctx context.Context, times int) ([]Timing, error) {
	if times < 1 {
		return nil, fmt.Errorf("cannot profile %d runs", times)
	}
	samples := make([][]time.Duration, len(p.plan.launches))
	err := p.runBy(ctx, times, func(i int) error {
		start := time.Now()
		err := p.executable.step(i)
		samples[i] = append(samples[i], time.Since(start))
		return err
	})
	if err != nil {
		return nil, err
	}
	timings := make([]Timing, len(samples))
	for i, l := range p.plan.launches {
		slices.Sort(samples[i])
		timings[i] = Timing{i, originOf(l.node), l.kernelName(), samples[i][(times-1)/2]}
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
	if err := p.executable.run(ctx, 0); err != nil {
		return err
	}
	err := p.stepThrough(ctx, times, step)
	if err := cmp.Or(err, p.executable.run(ctx, 0)); err != nil {
		return err
	}
	return p.showResults()
}

func (p *Program) stepThrough(ctx context.Context, times int, step func(i int) error) error {
	for range times {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range p.plan.launches {
			if err := step(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkedStep runs a step, and returns an error if it has made a NaN or an infinity.
func (p *Program) checkedStep(i int) error {
	if err := p.executable.step(i); err != nil {
		return err
	}
	l := p.plan.launches[i]
	for j, a := range l.out {
		if _, read := p.plan.arena.lastRead[a]; !read && j >= l.writes {
			continue // workspace holds anything
		}
		found, err := p.firstNonFinite(a)
		if err != nil {
			return err
		} else if found == "" {
			continue
		}
		for _, v := range l.in {
			if v.array.input != nil && !slices.ContainsFunc(l.out, func(o *array) bool { return o.input == v.array.input }) {
				if before, _ := p.firstNonFinite(v.array); before != "" {
					return fmt.Errorf("%s gave %s; its input %q holds %s", describe(l.node), found, v.array.input.Name(), before)
				}
			}
		}
		return fmt.Errorf("%s gave %s", describe(l.node), found)
	}
	return nil
}

// firstNonFinite describes an array's first NaN or infinity, or returns "".
func (p *Program) firstNonFinite(a *array) (string, error) {
	if !kindOf(a.dtype).isFloat() {
		return "", nil
	}
	data, err := p.executable.peek(a)
	if kindOf(a.dtype) == kindFloat32 {
		return nonFinite(memory.As[float32](data)), err
	}
	return nonFinite(memory.As[float64](data)), err
}

func nonFinite[T float](values []T) string {
	for i, x := range values {
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			return fmt.Sprintf("%v at element %d", x, i)
		}
	}
	return ""
}

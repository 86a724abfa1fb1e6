package graph

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

var checksumSeed = maphash.MakeSeed()

// runWatched is a run on a GPU that downloads the inputs of the user's kernels before and after each.
// That takes waits, so a program does it only once.
func (p *Program) runWatched(ctx context.Context, step func(i int) error) error {
	return p.runBy(ctx, 1, func(i int) error {
		l := p.plan.Launches[i]
		if !plan.IsUsers(l.Kernel) {
			return step(i)
		}
		before, err := p.checksums(l)
		if err != nil {
			return err
		}
		if err := step(i); err != nil {
			return err
		}
		after, err := p.checksums(l)
		for j := range after {
			if after[j] != before[j] {
				return fmt.Errorf("%s failed: %w", node.Describe(l.Node), plan.WroteInputError(l, j))
			}
		}
		return err
	})
}

func (p *Program) checksums(l *plan.Launch) (sums []uint64, err error) {
	for _, v := range l.In {
		data, err := p.executable.Peek(v.Array)
		if err != nil {
			return nil, err
		}
		sums = append(sums, maphash.Bytes(checksumSeed, data))
	}
	return sums, nil
}

// readsByUsersKernel reports whether a launch needs watching.
func readsByUsersKernel(l *plan.Launch) bool { return len(l.In) > 0 && plan.IsUsers(l.Kernel) }

package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/clew/clew/train/internal/run"

	"github.com/clew/clew/internal/ranks"
)

// An order is what rank 0 is about to do with its Trainer, and the other ranks must do with theirs. Rank 0 alone has
// the folder and the clock, so it alone decides.
type order int

const (
	orderBuild order = iota + 1
	orderIterate
	orderSave
	orderEnd
	orderLeaveOff
)

// agree passes rank 0's order to every rank, and tells each whether any has been interrupted.
func (r *job) agree(o order, interrupted bool) (_ order, anyInterrupted bool, err error) {
	r.votes = [2]float32{float32(o), 0}
	if interrupted {
		r.votes[1] = 1
	}
	err = ranks.Sum((*ranks.Group)(r.Group), r.votes[:])
	return order(r.votes[0]), r.votes[1] > 0, err
}

func (r *job) give(o order) error {
	_, _, err := r.agree(o, false)
	return err
}

// mayIterate returns context.Canceled, or ctx's own error, if the context of any rank has ended.
func (r *job) mayIterate(ctx context.Context) (stop, err error) {
	_, interrupted, err := r.agree(orderIterate, ctx.Err() != nil)
	if interrupted {
		stop = cmp.Or(ctx.Err(), context.Canceled)
	}
	return stop, err
}

// build makes the Trainer of every rank, from rank 0's snapshot if it has one.
func (r *job) build(from *snapshot) (err error) {
	if r.trainer != nil {
		if err, r.trainer = r.trainer.Close(), nil; err != nil {
			return err
		}
	}
	group := (*ranks.Group)(r.Group)
	if group.Rank() == 0 {
		if err := r.give(orderBuild); err != nil {
			return err
		}
	}
	leader, err := ranks.Scatter(group, func(int) identity { return r.identity })
	if err == nil && group.Rank() > 0 {
		err = r.matchLeader(leader)
	}
	if err != nil {
		return err
	}
	if from, err = scatterSnapshot(group, from); err != nil {
		return err
	}
	r.trainer, err = newFrom(from, r.cases, r.config, Options{r.Device, r.Group})
	return err
}

// matchLeader checks that this rank was given rank 0's settings and cases, and puts those in its order.
func (r *job) matchLeader(leader identity) error {
	r.identity.HeldOut, leader.HeldOut = nil, nil
	found, err := r.identity.differences(leader)
	if err != nil {
		return err
	}
	if len(found) > 0 {
		return fmt.Errorf("every rank needs the same cases and settings, but going from rank 0 to this one:\n  %s", strings.Join(found, "\n  "))
	}
	r.cases, r.identity.Cases = run.InOrderOf(leader.Cases, r.identity.Cases, r.cases), leader.Cases
	return nil
}

// follow is the run of a rank other than 0.
func (r *job) follow(ctx context.Context) error {
	for {
		o, interrupted, err := r.agree(0, ctx.Err() != nil)
		switch {
		case err != nil || o == orderEnd:
			return err
		case o == orderLeaveOff:
			return cmp.Or(ctx.Err(), context.Canceled)
		case o == orderBuild:
			err = r.build(nil)
		case o == orderSave:
			_, err = r.trainer.gatherSnapshot()
		case o == orderIterate && !interrupted:
			_, err = r.trainer.Iterate(context.WithoutCancel(ctx))
		}
		// Rank 0 has seen the divergence too, and will go back for the last good weights.
		if err != nil && !errors.Is(err, ErrDiverged) {
			return err
		}
	}
}

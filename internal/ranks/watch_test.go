package ranks_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
)

const patience = time.Second

func sum(g *ranks.Group) error { return ranks.Sum(g, []float32{1}) }

func TestAFailedRankEndsEveryRankWithItsError(t *testing.T) {
	for culprit := range 3 {
		t.Run(fmt.Sprint(culprit), func(t *testing.T) {
			t.Parallel()
			full := errors.New("the disk is full")
			for rank, err := range rankstest.Goroutines(rankstest.Loopback(3), time.Hour, func(g *ranks.Group) error {
				if g.Rank() == culprit {
					return full
				}
				return sum(g)
			}) {
				if rank == culprit {
					assert.Equal(t, full, err)
				} else {
					assert.EqualError(t, err, fmt.Sprintf("rank %d: the disk is full", culprit))
				}
			}
		})
	}
}

func TestAFailureAfterTheLastExchangeStillFailsTheJob(t *testing.T) {
	errs := rankstest.Goroutines(rankstest.Loopback(3), time.Hour, func(g *ranks.Group) error {
		return map[int]error{2: errors.New("late")}[g.Rank()]
	})
	assert.Equal(t, "[rank 2: late rank 2: late late]", fmt.Sprint(errs))
}

// A cuttable transport loses all that it sends once it is cut.
type cuttable struct {
	ranks.Transport
	cut atomic.Bool
}

func (c *cuttable) Send(to, tag int, data []byte) ranks.Request {
	if c.cut.Load() {
		return func() (bool, error) { return false, nil }
	}
	return c.Transport.Send(to, tag, data)
}

func TestASilentRankEndsTheOthers(t *testing.T) {
	for lost := range 2 {
		t.Run(fmt.Sprint(lost), func(t *testing.T) {
			t.Parallel()
			transports := rankstest.Loopback(3)
			line := &cuttable{Transport: transports[lost]}
			transports[lost] = line
			errs := rankstest.Goroutines(transports, patience, func(g *ranks.Group) error {
				if g.Rank() == lost {
					line.cut.Store(true)
					return nil
				}
				return sum(g)
			})
			assert.ErrorIs(t, errs[1-lost], ranks.ErrSilent)
			assert.ErrorContains(t, errs[2], fmt.Sprintf("rank %d has died, hung or been cut off", lost))
		})
	}
}

// A stalling transport is cut as it begins a large message, which its peer is then busy polling for.
type stalling struct{ cuttable }

func (s *stalling) Send(to, tag int, data []byte) ranks.Request {
	if len(data) == largeBytes {
		s.cut.Store(true)
	}
	return s.cuttable.Send(to, tag, data)
}

const largeBytes = 1 << 20

func TestARankThatIsLostInMidMessageEndsTheOther(t *testing.T) {
	t.Parallel()
	transports := rankstest.Loopback(2)
	transports[1] = &stalling{cuttable{Transport: transports[1]}}
	errs := rankstest.Goroutines(transports, patience, func(g *ranks.Group) error {
		data := make([]byte, largeBytes)
		if g.Rank() == 1 {
			return ranks.Send(g.Channel(0, 0), data)
		}
		return ranks.Receive(g.Channel(1, 0), &data)
	})
	assert.ErrorContains(t, errs[0], "rank 1 has died, hung or been cut off")
	assert.Error(t, errs[1])
}

func TestASlowRankIsWaitedFor(t *testing.T) {
	t.Parallel()
	assert.Equal(t, make([]error, 3), rankstest.Goroutines(rankstest.Loopback(3), patience, func(g *ranks.Group) error {
		if g.Rank() == 1 {
			time.Sleep(2 * patience)
		}
		err := sum(g)
		if g.Rank() == 2 { // the others have finished
			time.Sleep(2 * patience)
		}
		return err
	}))
}

func TestARankThatSkipsAnExchangeIsAnError(t *testing.T) {
	for idle := range 2 {
		t.Run(fmt.Sprint(idle), func(t *testing.T) {
			t.Parallel()
			for _, err := range rankstest.Goroutines(rankstest.Loopback(2), patience, func(g *ranks.Group) error {
				if g.Rank() == idle {
					return nil
				}
				return sum(g)
			}) {
				assert.ErrorContains(t, err, fmt.Sprintf("rank %d has finished, and rank %d still waits", idle, 1-idle))
			}
		})
	}
}

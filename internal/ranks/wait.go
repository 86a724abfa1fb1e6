package ranks

import (
	"fmt"
	"math"
	"runtime"
	"time"
)

const everyRank = -1

const (
	// pause is the sleep of a rank whose peer has not come yet. Go's timers give no shorter one.
	pause = time.Millisecond
	// untilDone is how long a rank stays busy with an exchange that every party has begun.
	untilDone = time.Duration(math.MaxInt64)
	// graceAfterFailure lets an exchange end although a rank, whose own part was done, has since failed.
	graceAfterFailure = 500 * time.Millisecond
)

// wait polls a request until it is done or the job is lost: without rest for as long as busy, and then after each pause.
func (g *Group) wait(r Request, peer int, busy time.Duration) error {
	var waited, sinceFailure, sinceLeaving time.Duration
	for last := time.Now(); ; {
		switch done, err := r(); {
		case err != nil:
			return g.fail(err)
		case done:
			return nil
		case waited < busy:
			runtime.Gosched()
		default:
			time.Sleep(pause)
		}

		// A turn counts as a pause at most, so that a job which is suspended loses none of its grace.
		now := time.Now()
		turn := min(now.Sub(last), pause)
		last, waited = now, waited+turn
		if err := g.Failure(); err != nil {
			if sinceFailure += turn; sinceFailure > graceAfterFailure {
				return err
			}
		} else if rank := g.absent(peer); rank >= 0 {
			if sinceLeaving += turn; sinceLeaving > g.patience {
				return g.fail(fmt.Errorf("rank %d has finished, and rank %d still waits for it: give every rank the same work", rank, g.Rank()))
			}
		}
	}
}

// absent returns a rank that an exchange with a peer needs and that has left, or -1.
func (g *Group) absent(peer int) int {
	for rank := range g.left {
		if (peer == rank || peer == everyRank) && g.left[rank].Load() {
			return rank
		}
	}
	return -1
}

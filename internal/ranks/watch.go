package ranks

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"
)

// ErrSilent is in the error of a job that lost a rank without a word.
var ErrSilent = errors.New("has died, hung or been cut off")

// A report is a message of reportBytes: one of these, and then the text of a failure.
const (
	alive     byte = iota
	leaving        // rank 0 has succeeded, and waits to hear how the others fare
	succeeded      // a rank's last report; from rank 0, it speaks for the whole job
	failed         // a rank's last report

	reportBytes = 2048
)

// Time is counted in ticks, so a job that is suspended as a whole does not take the pause for a death.
const tick = 20 * time.Millisecond

// A watch exchanges reports: rank 0 with every other rank, and each of those with rank 0.
type watch struct {
	*Group
	peers   []*peer
	sending []Request
}

type peer struct {
	rank    int
	report  []byte
	receive Request // nil after its last report, or once it is given up
	silence time.Duration
}

func newWatch(g *Group) *watch {
	w := &watch{Group: g}
	for rank := range g.Size() {
		if (rank == 0) != (g.Rank() == 0) {
			p := &peer{rank: rank, report: make([]byte, reportBytes)}
			p.receive = g.transport.Receive(rank, watchTag, p.report)
			w.peers = append(w.peers, p)
		}
	}
	return w
}

// run keeps watch until this rank has left and the outcome of the job is known, and returns that.
//
// Rank 0 reports a failure only when it leaves. The other ranks exit on hearing it, at which a launcher kills the
// whole job, and rank 0 may still be writing a checkpoint.
func (w *watch) run(left <-chan error) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	state, beat := alive, max(min(w.patience/8, time.Second)/tick, 1)
	for ticks := time.Duration(0); state == alive || w.Rank() == 0 && w.Failure() == nil && w.listening(); ticks++ {
		if ticks%beat == 0 {
			w.tell(state, "")
		}
		select {
		case <-ticker.C:
			w.listen()
		case err := <-left:
			if state = leaving; err != nil {
				w.fail(fmt.Errorf("rank %d: %w", w.Rank(), err))
			}
		}
	}

	if err := w.Failure(); err != nil {
		w.tell(failed, err.Error())
	} else {
		w.tell(succeeded, "")
	}
	for w.Rank() > 0 && w.listening() {
		<-ticker.C
		w.listen()
	}
	// A report to a dead rank may never be taken.
	for waited := time.Duration(0); w.stillSending() && (w.Failure() == nil || waited < time.Second); waited += tick {
		if <-ticker.C; waited > w.patience {
			w.fail(fmt.Errorf("a rank %w at the very end of the job", ErrSilent))
		}
	}
	if err := w.Failure(); err != nil {
		return err
	}
	return w.transport.Finish()
}

func (w *watch) listening() bool {
	return slices.ContainsFunc(w.peers, func(p *peer) bool { return p.receive != nil })
}

func (w *watch) tell(state byte, text string) {
	report := make([]byte, reportBytes)
	report[0] = state
	copy(report[1:], text)
	for _, p := range w.peers {
		w.sending = append(w.sending, w.transport.Send(p.rank, watchTag, report))
	}
}

func (w *watch) stillSending() bool {
	w.sending = slices.DeleteFunc(w.sending, func(r Request) bool {
		done, err := r()
		if err != nil {
			w.fail(err)
		}
		return done || err != nil
	})
	return len(w.sending) > 0
}

// listen takes the reports that have come in one tick.
func (w *watch) listen() {
	w.stillSending()
	for _, p := range w.peers {
		for p.silence += tick; p.receive != nil; {
			done, err := p.receive()
			if err == nil && !done && p.silence > w.patience {
				err = fmt.Errorf("rank %d %w: it has been silent for %v; if it is only stalled, raise %s", p.rank, ErrSilent, w.patience, patienceVariable)
			}
			if err != nil {
				p.receive = nil
				w.fail(err)
			} else if !done {
				break
			} else {
				w.take(p)
			}
		}
	}
}

func (w *watch) take(p *peer) {
	state := p.report[0]
	p.silence, p.receive = 0, nil
	w.left[p.rank].Store(state != alive)
	switch state {
	case alive, leaving:
		p.receive = w.transport.Receive(p.rank, watchTag, p.report)
	case failed:
		w.fail(errors.New(string(bytes.ToValidUTF8(bytes.TrimRight(p.report[1:], "\x00"), nil))))
	}
}

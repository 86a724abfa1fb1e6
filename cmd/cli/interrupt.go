package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/clew/clew/internal/files/atomicfile"
)

// grace is how long a command has to stop by itself. The rest of a second is for the system to take its memory back.
const grace = 600 * time.Millisecond

// A patience is when a command that has been asked to stop is waited for, however long it takes.
type patience int32

const (
	_ patience = iota // never
	// onTerminate is for a command that saves its work: a scheduler sends SIGTERM early, and kills later by itself.
	onTerminate
	always
)

// waitFor sets when cmd is waited for, unless it is more already.
func waitFor(cmd *cobra.Command, p patience) {
	now := &invocationOf(cmd).patience
	now.Store(max(now.Load(), int32(p)))
}

// interruptible returns a context that ends at the first signal. If the command is still at work when the grace is over,
// or at a second signal, the process ends without it. No file is harmed, since none is written in place.
func (v *invocation) interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		first := <-signals
		cancel()
		select {
		case <-signals:
		case <-time.After(grace):
			if p := patience(v.patience.Load()); p == always || p == onTerminate && first == syscall.SIGTERM {
				<-signals
			}
		}
		atomicfile.Abandon()
		os.Exit(v.end(context.Canceled, ""))
	}()
	return ctx
}

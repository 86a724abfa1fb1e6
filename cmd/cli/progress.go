package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const (
	eraseLine = "\r\x1b[K"

	// lineInterval is the least time between plain progress lines.
	lineInterval = 5 * time.Second
)

// A progress shows on standard error how far a job has come: as a bar on a terminal, and otherwise as a line
// now and then. Use it from one goroutine at a time, and call finish before printing the result.
type progress struct {
	w        io.Writer
	label    string
	terminal bool
	now      func() time.Time

	bar      *progressbar.ProgressBar // on a terminal, from the first update on
	lastLine time.Time
	logging  bool   // a plain line has been printed
	pending  string // the newest plain line, if it has not been printed
}

func newProgress(cmd *cobra.Command, label string) *progress {
	w := cmd.ErrOrStderr()
	return &progress{w: w, label: label, terminal: isTerminal(w), now: time.Now, lastLine: time.Now()}
}

// update records that done of total units are complete. The detail, such as "success 85%", may be empty.
func (p *progress) update(done, total int, detail string) {
	if total <= 0 {
		return
	}
	done = min(max(done, 0), total)
	if p.terminal {
		p.draw(done, total, detail)
		return
	}
	p.pending = strings.TrimSpace(fmt.Sprintf("%s: %d/%d (%d%%) %s", p.label, done, total, 100*done/total, detail))
	if p.now().Sub(p.lastLine) >= lineInterval {
		p.printLine()
	}
}

func (p *progress) draw(done, total int, detail string) {
	if p.bar == nil {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.w),
			progressbar.OptionSetWidth(20),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionUseANSICodes(true),
			progressbar.OptionClearOnFinish(),
		)
	}
	if p.bar.GetMax() != total {
		p.bar.ChangeMax(total)
	}
	p.bar.Describe(strings.TrimSpace(p.label + " " + detail))
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop the job
}

func (p *progress) printLine() {
	fmt.Fprintln(p.w, p.pending)
	p.lastLine, p.logging, p.pending = p.now(), true, ""
}

// finish removes the bar, or closes a run of plain lines with the last state. A second call does nothing.
func (p *progress) finish() {
	if p.bar != nil {
		fmt.Fprint(p.w, eraseLine)
		p.bar = nil
	}
	if p.logging && p.pending != "" {
		p.printLine()
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

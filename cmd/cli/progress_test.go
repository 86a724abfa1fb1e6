package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

// clockedProgress returns a progress, what it prints, and the time that it takes for the present.
func clockedProgress() (*progress, *strings.Builder, *time.Time) {
	var stderr strings.Builder
	cmd := &cobra.Command{}
	cmd.SetErr(&stderr)
	p := newProgress(cmd, "training")
	now := p.lastLine
	p.now = func() time.Time { return now }
	return p, &stderr, &now
}

func TestProgressPrintsOccasionalLines(t *testing.T) {
	p, stderr, now := clockedProgress()
	for done := 1; done <= 12; done++ {
		*now = now.Add(time.Second)
		p.update(done, 12, "going")
	}
	p.finish()
	p.finish()
	assert.Equal(t, "training: 5/12 (41%) going\ntraining: 10/12 (83%) going\ntraining: 12/12 (100%) going\n", stderr.String())
}

func TestProgressOfAQuickJobIsSilent(t *testing.T) {
	p, stderr, _ := clockedProgress()
	p.update(0, 0, "")
	p.update(3, 3, "")
	p.finish()
	assert.Empty(t, stderr.String())
}

func TestProgressDrawsAndErasesABarOnATerminal(t *testing.T) {
	p, stderr, _ := clockedProgress()
	p.terminal = true
	p.update(1, 4, "going")
	p.finish()
	assert.Contains(t, stderr.String(), "training going")
	assert.NotContains(t, stderr.String(), "\n")
	assert.True(t, strings.HasSuffix(stderr.String(), eraseLine))
}

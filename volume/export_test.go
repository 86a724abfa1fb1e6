package volume_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An impatient context is cancelled once it has been asked so many times.
type impatient struct {
	context.Context
	patience int
}

func (c *impatient) Err() error {
	if c.patience--; c.patience < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptedExportCanBeRepeated(t *testing.T) {
	c := lineCase()
	for written := range 5 {
		dir := t.TempDir()
		files, err := c.Export(&impatient{t.Context(), written}, dir, nil)
		require.ErrorIs(t, err, context.Canceled)
		require.Len(t, files, written)
		files, err = c.Export(t.Context(), dir, nil)
		require.NoError(t, err)
		assert.Len(t, files, 5)
	}
}

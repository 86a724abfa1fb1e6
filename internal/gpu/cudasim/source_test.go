package cudasim_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoCommandImportsTheSimulator(t *testing.T) {
	out, err := exec.Command("go", "list", "-tags", "gpu", "-deps", "../../../cmd/...").CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "clew/graph")
	assert.NotContains(t, string(out), "internal/gpu/cudasim")
}

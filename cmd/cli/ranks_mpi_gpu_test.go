//go:build mpi && gpu

package cli

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/graph/cuda"
)

func TestGPURanksWriteTheStreamlinesOfOneProcess(t *testing.T) { checkSameFiles(t, "cuda", "tck") }

func TestGPURanksExplainADownloadAWaitAndAnUpload(t *testing.T) {
	t.Chdir(t.TempDir())
	last := cuda.Count() - 1
	x, costs := explainOnRanks(t, fmt.Sprintf("update --device cuda:%d", last))
	assert.Contains(t, x.Device, fmt.Sprint("cuda:", last))
	assert.Equal(t, []int{2, 4, 6}, []int{x.HostSyncs, x.HostTransfers, len(costs)})
}

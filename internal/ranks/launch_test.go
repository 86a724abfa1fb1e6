//go:build !mpi

package ranks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABuildWithoutMPIRunsAloneOrNotAtAll(t *testing.T) {
	for environment, refusal := range map[string]string{
		"":                       "",
		"OMPI_COMM_WORLD_SIZE=1": "",
		"SLURM_STEP_NUM_TASKS=4": "",
		"OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=4": "",
		"PMIX_RANK=0 SLURM_STEP_NUM_TASKS=1":            "",
		"OMPI_COMM_WORLD_SIZE=2":                        "-tags mpi",
		"PMI_SIZE=2":                                    "-tags mpi",
		"PMIX_RANK=0":                                   "-tags mpi",
		"PMI_SIZE=2 CLEW_RANK_TIMEOUT=1m":               `CLEW_RANK_TIMEOUT is "1m": give a number of seconds`,
	} {
		t.Run(environment, func(t *testing.T) {
			for _, setting := range strings.Fields(environment) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			ran := false
			err := Launched(func(g *Group) error { ran = g == nil; return nil })
			if assert.Equal(t, refusal == "", ran); refusal != "" {
				assert.ErrorContains(t, err, refusal)
			}
		})
	}
}

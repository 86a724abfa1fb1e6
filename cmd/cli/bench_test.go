package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/memory"
)

func TestBenchReportsItsKeys(t *testing.T) {
	for line, keys := range map[string][]string{
		"env --size 32 --batch 8":           {"steps_per_s", "size", "batch"},
		"net --net small --batch 1":         {"forward_ms", "forward_backward_ms", "net", "batch"},
		"net --batch 2":                     {"forward_ms", "forward_backward_ms"},
		"memory --shape 40,36,32 --batch 2": {"peak_resident_bytes", "max_lane_bytes", "transition_bytes"},
	} {
		t.Run(line, func(t *testing.T) {
			var result map[string]any
			clew(t, strings.Fields("bench "+line+" --seconds 0 --json")...).decode(t, &result)
			for _, key := range append(keys, "device") {
				assert.Contains(t, result, key)
			}
		})
	}
}

func TestBenchCountsTheUsefulWork(t *testing.T) {
	// Multiply-adds in the first layer, which has no input gradient, and in the rest.
	const (
		smallFirst, smallActor = 64 * 16 * 24, 128*1024 + 128*128 + 6*128
		mlpFirst, mlpRest      = 784 * 256, 256*256 + 256*10
	)
	mlp := map[string]float64{"forward_backward_flops": 256 * 2 * (2*mlpFirst + 3*mlpRest)}
	for line, counts := range map[string]map[string]float64{
		"env --size 32 --batch 2": {"bytes_per_step": 3 * 32 * 32 * 32 * 4},
		"net --net small --batch 5": {
			"forward_flops": 5 * 2 * (smallFirst + smallActor), "forward_backward_flops": 5 * 2 * (2*smallFirst + 3*smallActor),
		},
		"mlp":        mlp,
		"mlp --tape": mlp,
	} {
		t.Run(line, func(t *testing.T) {
			var result map[string]any
			clew(t, strings.Fields("bench "+line+" --seconds 0 --json")...).decode(t, &result)
			for key, count := range counts {
				assert.Equal(t, count, result[key], key)
			}
		})
	}
}

func TestBenchTrainCountsNineForwardPassesInEightStepsAndTwoEpochs(t *testing.T) {
	const first, rest = 64 * 16 * 24, 128*1024 + 128*128 + 7*128 // multiply-adds
	var result map[string]any
	clew(t, "bench", "train", "--seconds", "0", "--json").decode(t, &result)
	assert.Contains(t, result, "steps_per_s")
	assert.Contains(t, result, "device")
	assert.EqualValues(t, 2*(first+rest)*9/8+2*2*(2*first+3*rest), result["flops_per_step"])
}

func TestBenchHeapComparesTheEndsOfTheRun(t *testing.T) {
	var result struct {
		Heap  []int `json:"heap_bytes"`
		First int   `json:"first_heap_bytes"`
		Last  int   `json:"last_heap_bytes"`
	}
	clew(t, "bench", "heap", "--seconds", "0", "--json").decode(t, &result)
	require.Len(t, result.Heap, 10)
	assert.Equal(t, []int{result.Heap[0], result.Heap[9]}, []int{result.First, result.Last})
	assert.InEpsilon(t, result.First, result.Last, 0.02)
}

func TestBenchRefusesBadFlags(t *testing.T) {
	clew(t, "bench").fails(t, exitUsage, "env, heap, memory, mlp, net")
	clew(t, "bench", "env", "--size", "31").fails(t, exitUsage, "--size is 31")
	clew(t, "bench", "env", "--batch", "0").fails(t, exitUsage, "--batch is 0")
	clew(t, "bench", "net", "--batch", "1000000").fails(t, exitUsage, "--batch is 1000000")
	clew(t, "bench", "net", "--net", "resnet").fails(t, exitUsage, `--net: there is no network "resnet"`)
	clew(t, "bench", "train", "--seconds", "NaN").fails(t, exitUsage, "--seconds is NaN")
	clew(t, "bench", "memory", "--shape", "64,64").fails(t, exitUsage, "--shape needs three numbers")
	clew(t, "bench", "memory", "--shape", "64,64,8").fails(t, exitUsage, "--shape is 8")
	if memory.CheckFits(32<<30) != nil {
		clew(t, "bench", "net", "--net", "navigator", "--batch", "4096").fails(t, exitError, "--batch 4096 with --net navigator", "GB")
	}
}

//go:build mpi

package cli

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/ranks/rankstest"
)

func mpirun(t *testing.T, size int, line string, environment ...string) *process {
	return launch(t, ranksRunning(t, size, line), environment...)
}

// ranksRunning returns mpirun's arguments for a command line. Each rank leaves its process ID in the file rank.N.
func ranksRunning(t *testing.T, size int, line string) []string {
	self, err := os.Executable()
	require.NoError(t, err)
	args := []string{"-n", strconv.Itoa(size), "sh", "-c", `echo $$ >rank.$OMPI_COMM_WORLD_RANK; exec "$@"`, "sh", self, "-test.run=^TestAsClew$", "--"}
	return append(args, strings.Fields(line)...)
}

// unlikeRanks runs a command line on rank 0, and another on rank 1.
func unlikeRanks(t *testing.T, first, second string) outcome {
	return launch(t, slices.Concat(ranksRunning(t, 1, first), []string{":"}, ranksRunning(t, 1, second))).outcome()
}

func launch(t *testing.T, args []string, environment ...string) *process {
	cmd := rankstest.Mpirun(t, args...)
	cmd.Env = append(cmd.Env, environment...)
	return startCommand(t, cmd, 0)
}

func signalRank(t *testing.T, rank int, signal syscall.Signal) {
	text, err := os.ReadFile("rank." + strconv.Itoa(rank))
	require.NoError(t, err)
	id, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(id, signal))
}

func inFolderWithCases(t *testing.T, flags string) {
	t.Chdir(t.TempDir())
	clew(t, strings.Fields("phantom --out cases "+flags)...).ok(t)
}

func TestRanksLearnTheDefaultTask(t *testing.T) {
	inFolderWithCases(t, "--count 32")
	clew(t, strings.Fields("phantom --out unseen --count 10 --seed 900")...).ok(t)
	var summary trainingSummary
	mpirun(t, 2, "train cases --out run --device cpu --json").outcome().decode(t, &summary)
	assert.Equal(t, 2, summary.Ranks)

	var result struct {
		SuccessRate float64 `json:"success_rate"`
	}
	clew(t, strings.Fields("eval unseen --policy run --rollouts 1 --device cpu --json")...).decode(t, &result)
	t.Logf("success rate %.2f", result.SuccessRate)
	assert.GreaterOrEqual(t, result.SuccessRate, 0.9)
}

func TestRanksEndWhenOneIsLostAndResumeToTheSameRun(t *testing.T) {
	inFolderWithCases(t, "--count 2 --size 40")
	const train = "train cases --eval cases --eval-every 20000 --steps 61440 --checkpoint-every 3000 --device cpu --resume-or-start --out "
	mpirun(t, 2, train+"whole").outcome().ok(t)

	for i, loss := range []struct {
		rank    int
		signal  syscall.Signal
		message string
	}{
		{1, syscall.SIGKILL, "rank 1"},
		{0, syscall.SIGKILL, "rank 0"},
		{1, syscall.SIGSTOP, "clew: .*rank 1 has died, hung or been cut off"},
		{0, syscall.SIGSTOP, "clew: .*rank 0 has died, hung or been cut off"},
		{1, syscall.SIGTERM, `(?s)saved broken at step \d+.*clew: interrupted`},
	} {
		j := mpirun(t, 2, train+"broken", "CLEW_RANK_TIMEOUT=3")
		j.await(hasRows("broken", 7*(i+1)))
		signalRank(t, loss.rank, loss.signal)
		o := j.outcome()
		assert.Positive(t, o.status, "%v", loss)
		assert.Regexp(t, loss.message, o.stderr)
	}
	mpirun(t, 2, train+"broken").outcome().ok(t)
	assert.Equal(t, resultIn(t, "whole"), resultIn(t, "broken"))
}

func TestRanksReportAnErrorOnce(t *testing.T) {
	inFolderWithCases(t, "--count 1 --size 40")
	for line, status := range map[string]int{"train absent --out run": exitError, "train cases": exitUsage, "train cases --out rank.0": exitError} {
		o := mpirun(t, 3, line).outcome()
		assert.Equal(t, 1, strings.Count(o.stderr, "clew: "), o.stderr)
		assert.Equal(t, status, o.status, line)
	}
}

func explainOnRanks(t *testing.T, flags string) (x graph.Explanation, exchanged []graph.Cost) {
	mpirun(t, 2, "explain --json "+flags).outcome().decode(t, &x)
	for _, c := range x.Costs {
		if strings.HasPrefix(c.Node, "AllReduce") {
			exchanged = append(exchanged, c)
		}
	}
	return x, exchanged
}

func TestRanksExplainTheirExchanges(t *testing.T) {
	t.Chdir(t.TempDir())
	x, _ := explainOnRanks(t, "rollout --device cpu")
	assert.Equal(t, []int{0, 0}, []int{x.HostSyncs, x.HostTransfers})

	x, costs := explainOnRanks(t, "update --device cpu --profile")
	assert.Equal(t, []int{2, 2, 0}, []int{x.HostSyncs, x.HostTransfers, x.StateCopies})
	weights := 0
	for _, b := range x.Buffers {
		if b.Kind == "state" && strings.Contains(b.Node, "moments") {
			weights = b.Bytes / 2
		}
	}
	require.Len(t, costs, 4)
	assert.Equal(t, []any{"transfer", 16, "wait", "transfer", weights, "wait"},
		[]any{costs[0].Kind, costs[0].Bytes, costs[1].Kind, costs[2].Kind, costs[2].Bytes, costs[3].Kind})
}

// checkSameFiles compares what three ranks write on a device with what one process writes on the CPU.
func checkSameFiles(t *testing.T, device string, extensions ...string) {
	tractsInputs(t)
	for _, extension := range extensions {
		line := "tracts --sh sh.nii --stop stop.nii --threshold 0.5 --getter prob --basis tournier07 --seed-mask stop.nii " +
			"--seeds-per-voxel 3 --chunk 50 --out out." + extension + " --device "
		want := clew(t, strings.Fields(line+"cpu")...).ok(t)
		wantFile, err := os.ReadFile("out." + extension)
		require.NoError(t, err)
		require.NoError(t, os.Remove("out."+extension))
		require.NotContains(t, want.stdout, " 0 streamlines")

		assert.Equal(t, want.stdout, mpirun(t, 3, line+device).outcome().ok(t).stdout)
		file, err := os.ReadFile("out." + extension)
		require.NoError(t, err)
		assert.True(t, string(wantFile) == string(file), extension)
	}
}

func TestRanksWriteTheStreamlinesOfOneProcess(t *testing.T) { checkSameFiles(t, "cpu", "tck", "trx") }

func TestRanksLeaveNoStreamlinesWhenOneIsLost(t *testing.T) {
	tractsInputs(t)
	j := mpirun(t, 2, "tracts --sh sh.nii --basis tournier07 --stop stop.nii --threshold 0.5 --seed-mask stop.nii --seeds-per-voxel 1000000 --device cpu --out out.tck",
		"CLEW_RANK_TIMEOUT=3")
	j.await(exists(".clew-*"))
	signalRank(t, 1, syscall.SIGSTOP)
	j.outcome().fails(t, exitError, "rank 1 has died, hung or been cut off")
	assert.False(t, exists("out.tck")() || exists(".clew-*")())
}

func TestRanksRefuseUnlikeWork(t *testing.T) {
	tractsInputs(t)
	const line = "tracts --sh sh.nii --basis tournier07 --stop stop.nii --threshold 0.5 --seeds seeds.txt --out out.tck"
	for other, message := range map[string]string{
		line + " --step 0.2":      `--step is "0.2" here, but "0" on rank 0`,
		line + " --stop mask.nii": "bytes with the checksum",
		line + " --sh absent.nii": "absent.nii",
		"explain update":          `the command is "clew explain" here`,
	} {
		unlikeRanks(t, line, other).fails(t, exitError, "rank 1: ", message)
		assert.NoFileExists(t, "out.tck")
	}
	require.NoError(t, os.Link("sh.nii", "local.nii"))
	unlikeRanks(t, line, line+" --sh local.nii --seeds absent.txt --chunk 3").ok(t)
}

func TestRanksNeedNeitherTheConfigNorTheFolderOfTheFirst(t *testing.T) {
	inFolderWithCases(t, "--count 1 --size 40")
	writeText(t, "run.toml", "steps = 8\nrules = 'reference'\n[reference]\npatch_size_vox = [4, 6, 8]\nr_peaks = 0.1\n[default]\ntail_vox = 2")
	unlikeRanks(t, "train cases --config run.toml --out run --resume-or-start", "train cases --config absent.toml --out elsewhere --resume-or-start").ok(t)
	assert.FileExists(t, "run/policy.safetensors")
	assert.NoDirExists(t, "elsewhere")
}

func TestRanksGiveUpOnOneThatNeverStarts(t *testing.T) {
	t.Chdir(t.TempDir())
	args := append(ranksRunning(t, 1, "explain update"), ":", "-n", "1", "sleep", "600")
	launch(t, args, "CLEW_RANK_TIMEOUT=1").outcome().fails(t, exitError, "MPI did not start in 10s")
}

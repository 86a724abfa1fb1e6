//go:build gpu

package cuda_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/gpu/gputest"
)

func vector(xs ...float32) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(xs)), tensor.WithBacking(xs))
}

// accumulator adds step to total, in place, on every run. Its result is the new total, doubled.
func accumulator(t *testing.T, total, step *tensor.Dense, options ...graph.Option) (*graph.Program, *G.Node) {
	g := G.NewGraph()
	doubled, err := graph.Apply(graph.Op{Name: "Accumulate", Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
		next := b.Assign(in[0], b.Map(graph.Add, in[0], in[1]))
		return b.Map(graph.Add, next, next)
	}}, graph.Input(g, "total", total), graph.Input(g, "step", step))
	require.NoError(t, err)
	program, err := graph.Compile(g, options...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, program.Close()) })
	return program, doubled
}

func TestGPUProgramsFollowTheHostsChanges(t *testing.T) {
	total, step := vector(1, 2), vector(10, 20)
	program, doubled := accumulator(t, total, step, graph.On(gputest.Device(t)))
	require.NoError(t, program.Run(t.Context(), 3))
	assert.Equal(t, []float32{31, 62}, total.Float32s())

	total.Float32s()[0], step.Float32s()[1] = 0, 100
	require.NoError(t, program.RunAll())
	assert.Equal(t, []float32{10, 162}, total.Float32s())
	assert.Equal(t, []float32{20, 324}, graph.DataOf(doubled.Value()))
}

func TestGPUResidentProgramsShareStateUntilItIsFetched(t *testing.T) {
	device, total := gputest.Device(t), vector(0, 0)
	ones, _ := accumulator(t, total, vector(1, 1), graph.On(device), graph.Resident())
	tens, doubled := accumulator(t, total, vector(10, 20), graph.On(device), graph.Resident())
	require.NoError(t, ones.RunAll())
	require.NoError(t, tens.RunAll())
	require.NoError(t, device.Fetch(doubled.Value()))
	assert.Equal(t, []float32{22, 42}, graph.DataOf(doubled.Value()))
	assert.Equal(t, []float32{0, 0}, total.Float32s())

	before := cudasim.Read()
	require.NoError(t, ones.Run(t.Context(), 2000))
	require.NoError(t, tens.RunAll())
	require.NoError(t, device.Fetch(total, doubled.Value()))
	assert.Equal(t, []float32{2021, 2041}, total.Float32s())
	if cudasim.Active() {
		want := cudasim.Counts{KernelLaunches: 2001, GraphLaunches: 2001, Downloads: 2, DownloadBytes: 16, Waits: 1}
		assert.Equal(t, want, cudasim.Read().Sub(before))
	}

	total.Float32s()[0] = -1 // once fetched, it is the host's to change
	require.NoError(t, ones.RunAll())
	require.NoError(t, device.Fetch(total))
	assert.Equal(t, []float32{0, 2042}, total.Float32s())
}

func TestGPUFetchPartsLeavesTheRestOnTheDevice(t *testing.T) {
	device, total := gputest.Device(t), vector(0, 0, 0, 0)
	program, _ := accumulator(t, total, vector(1, 2, 3, 4), graph.On(device), graph.Resident())
	require.NoError(t, program.RunAll())
	require.NoError(t, device.FetchParts(total, [2]int{0, 4}, [2]int{8, 16}, [2]int{16, 16}))
	assert.Equal(t, []float32{1, 0, 3, 4}, total.Float32s())
	assert.ErrorContains(t, device.FetchParts(total, [2]int{8, 20}), "cannot fetch bytes 8 to 20 of a value that has 16")

	require.NoError(t, program.RunAll())
	before := cudasim.Read()
	require.NoError(t, device.Fetch(total, total))
	assert.Equal(t, []float32{2, 4, 6, 8}, total.Float32s())
	if cudasim.Active() {
		assert.Equal(t, 16, cudasim.Read().Sub(before).DownloadBytes)
	}
}

func TestGPUQueuedUploadsKeepTheirOwnValues(t *testing.T) {
	device, total, step := gputest.Device(t), vector(0, 0), vector(0, 0)
	program, _ := accumulator(t, total, step, graph.On(device), graph.Resident())
	before := cudasim.Read()
	for _, x := range []float32{1, 10, 100} {
		step.Float32s()[0] = x
		require.NoError(t, program.RunAll())
	}
	assert.Zero(t, cudasim.Read().Sub(before).Waits)
	require.NoError(t, device.Fetch(total))
	assert.Equal(t, []float32{111, 0}, total.Float32s())
}

func TestGPUDevicesOnOneGPUShareItsPrimaryContext(t *testing.T) {
	runtime.LockOSThread()
	primary, err := cu.Device(0).RetainPrimaryCtx()
	require.NoError(t, err)
	defer func() { assert.NoError(t, cu.Device(0).ReleasePrimaryCtx()) }()
	require.NoError(t, cu.SetCurrentContext(primary))
	free := func() int64 {
		bytes, _, err := cu.MemInfo()
		require.NoError(t, err)
		return bytes
	}

	lasting, total := gputest.Device(t), vector(0, 0)
	program, _ := accumulator(t, total, vector(1, 2), graph.On(lasting), graph.Resident())
	require.NoError(t, program.RunAll())

	before := free()
	brief, err := cuda.New(cuda.Options{})
	require.NoError(t, err)
	other, _ := accumulator(t, vector(0, 0), vector(5, 5), graph.On(brief))
	require.NoError(t, other.RunAll())
	require.NoError(t, brief.Close())
	if cudasim.Active() {
		assert.Equal(t, before, free(), "the context lives on, so closing must free the device's memory")
	}

	require.NoError(t, program.RunAll())
	require.NoError(t, lasting.Fetch(total))
	assert.Equal(t, []float32{2, 4}, total.Float32s())
}

func TestGPULetCostsOneUpload(t *testing.T) {
	device, total := gputest.Device(t), vector(0, 0)
	program, doubled := accumulator(t, total, vector(1, 1), graph.On(device), graph.Resident())
	require.NoError(t, program.RunAll())

	before := cudasim.Read()
	require.NoError(t, G.Let(doubled.Graph().ByName("step")[0], vector(10, 20)))
	require.NoError(t, program.RunAll())
	if cudasim.Active() {
		assert.Equal(t, cudasim.Counts{KernelLaunches: 1, GraphLaunches: 1, Uploads: 1, UploadBytes: 8}, cudasim.Read().Sub(before))
	}
	require.NoError(t, device.Fetch(total))
	assert.Equal(t, []float32{11, 21}, total.Float32s())
}

func TestGPUTransfersLargerThanTheStagingBuffer(t *testing.T) {
	const n = 5 << 20
	total := make([]float32, n)
	for i := range total {
		total[i] = float32(i)
	}
	program, doubled := accumulator(t, vector(total...), vector(1), graph.On(gputest.Device(t)))
	require.NoError(t, program.RunAll())
	for i, got := range graph.DataOf(doubled.Value()).([]float32) {
		if got != float32(2*(i+1)) || total[i] != float32(i+1) {
			require.Failf(t, "wrong element", "%d: %v and %v", i, got, total[i])
		}
	}
}

func TestGPUDevicesServeAnyGoroutine(t *testing.T) {
	var devices []graph.Device
	for i := range min(cuda.Count(), 2) {
		device, err := cuda.New(cuda.Options{Index: i})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, device.Close()) })
		devices = append(devices, device)
	}
	require.NotEmpty(t, devices)

	var group sync.WaitGroup
	for i := range 8 {
		total := vector(0, 0)
		program, _ := accumulator(t, total, vector(1, float32(i)), graph.On(devices[i%len(devices)]))
		group.Go(func() {
			for range 25 {
				assert.NoError(t, program.RunAll())
			}
			assert.Equal(t, []float32{25, float32(25 * i)}, total.Float32s())
		})
	}
	group.Wait()
}

func TestGPUOutOfMemorySaysHowMuchAndForWhat(t *testing.T) {
	g := G.NewGraph()
	_, err := graph.Apply(graph.Op{Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
		return b.Reduce(graph.Add, b.Broadcast(in[0], 500_000, 250_000, 2))
	}}, graph.Input(g, "x", vector(1, 2)))
	require.NoError(t, err)
	_, err = graph.Compile(g, graph.On(gputest.Device(t)))
	assert.ErrorIs(t, err, graph.ErrOutOfMemory)
	assert.Regexp(t, `needs 10000\d\d\.\d MB for the values that a program computes: out of memory: .* MB are free`, err)
}

type hostOnly struct{}

func (hostOnly) CPU(graph.Args) []graph.Task { return nil }

type badPTX struct{ hostOnly }

func (badPTX) CUDA(graph.CUDAArgs) []graph.Launch {
	return []graph.Launch{{PTX: "not PTX", Entry: "mine"}}
}

func TestGPUErrorsNameTheirCause(t *testing.T) {
	_, err := cuda.New(cuda.Options{Index: 99})
	assert.ErrorContains(t, err, "cuda:99: there is no such GPU")

	device, err := cuda.New(cuda.Options{})
	require.NoError(t, err)
	compile := func(k graph.Kernel) (*graph.Program, error) {
		g := G.NewGraph()
		G.Must(graph.Apply(graph.Op{Name: "Mine", Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			return b.Call(graph.Call{Kernel: k, State: slices.Clone(in)})[0]
		}}, graph.Input(g, "x", vector(1))))
		return graph.Compile(g, graph.On(device))
	}
	_, err = compile(hostOnly{})
	assert.Regexp(t, `node "Mine.*has no CUDA kernel`, err)
	program, err := compile(badPTX{})
	require.NoError(t, err)
	assert.ErrorContains(t, program.RunAll(), "kernel mine: load its PTX")

	require.NoError(t, device.Close())
	assert.ErrorContains(t, program.RunAll(), "the device is closed")
	assert.NoError(t, program.Close())
}

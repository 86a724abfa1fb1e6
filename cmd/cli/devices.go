package cli

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
)

// ownGPU is the GPU to use if none is named. The ranks of a machine take its GPUs in turn.
func ownGPU(cmd *cobra.Command) int { return ranksOf(cmd).Place().OnHost % max(cuda.Count(), 1) }

// gpusAskedFor returns the numbers of the GPUs that --device gives this process.
func gpusAskedFor(cmd *cobra.Command) (indices []int, err error) {
	flag := cmd.Flags().Lookup(deviceFlag)
	if flag == nil || !strings.HasPrefix(flag.Value.String(), "cuda") {
		return nil, nil
	}
	_, numbers, named := strings.Cut(flag.Value.String(), ":")
	if !named {
		return []int{ownGPU(cmd)}, nil
	}
	for number := range strings.SplitSeq(numbers, ",") {
		index, err := strconv.Atoi(number)
		if err != nil || slices.Contains(indices, index) {
			return nil, fmt.Errorf("--device %s: name each GPU once, by its number", flag.Value)
		}
		indices = append(indices, index)
	}
	switch {
	case groupOf(cmd) != nil:
		return []int{indices[ranksOf(cmd).Place().OnHost%len(indices)]}, nil
	case len(indices) > 1 && sharesWork(cmd) && !hasSeeds(cmd):
		return nil, fmt.Errorf("--device %s: %s runs on one GPU in each process; start one for each with mpirun -n %d", flag.Value, cmd.Name(), len(indices))
	case len(indices) > 1 && !hasSeeds(cmd):
		return nil, fmt.Errorf("--device %s: %s runs on one GPU; only tracking from seeds uses several", flag.Value, cmd.Name())
	}
	return indices, nil
}

// hasSeeds reports whether cmd was given seeds to track from.
func hasSeeds(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("seeds") || cmd.Flags().Changed("seed-mask")
}

// checkDevice returns an error if cmd was asked for a GPU that this build or this machine lacks.
func checkDevice(cmd *cobra.Command) error {
	indices, err := gpusAskedFor(cmd)
	if len(indices) > 0 && slices.Max(indices) >= cuda.Count() {
		_, err = cuda.New(cuda.Options{Index: slices.Max(indices)}) // for its reason
		err = fmt.Errorf("--device %s: %w", cmd.Flags().Lookup(deviceFlag).Value, err)
	}
	return err
}

// onDevice gives cmd the compute flags, and makes it run with the device that they ask for.
func onDevice(cmd *cobra.Command, run func(cmd *cobra.Command, args []string, device graph.Device) error) {
	addComputeFlags(cmd)
	exact := cmd.Flags().Bool("exact-float32", false, "on a GPU, keep matrix products off the TF32 tensor cores")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		usable := threadsOf(cmd)
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(usable))
		device, err := openDevice(cmd, usable, *exact)
		if err != nil {
			return err
		}
		// A result has been waited for, so all that closing can add is a second report of the same failure.
		defer device.Close()
		return run(cmd, args, device)
	}
}

func openDevice(cmd *cobra.Command, threads int, exact bool) (device graph.Device, err error) {
	indices, err := gpusAskedFor(cmd)
	switch {
	case err != nil:
		return nil, err
	case len(indices) > 0:
		return cuda.New(cuda.Options{Index: indices[0], ExactFloat32: exact})
	case cmd.Flags().Lookup(deviceFlag).Value.String() == "cpu":
		return graph.NewCPU(threads), nil
	}
	if cuda.Count() > 0 {
		if device, err = cuda.New(cuda.Options{Index: ownGPU(cmd), ExactFloat32: exact}); err != nil {
			warnf(cmd, "%v", err)
		}
	}
	if device == nil {
		device = graph.NewCPU(threads)
	}
	notef(cmd, "device: %v", device)
	return device, nil
}

// openDevices returns the GPUs that the compute flags ask for, or none for the CPU, and the number of threads.
// Each GPU gets two devices, which are two streams of one context: one copies a chunk out while the other tracks the next.
func openDevices(cmd *cobra.Command) (gpus []graph.Device, threads int, release func(), err error) {
	indices, err := gpusAskedFor(cmd)
	if err != nil {
		return nil, 0, nil, err
	}
	auto := cmd.Flags().Lookup(deviceFlag).Value.String() == "auto"
	if auto && cuda.Count() > 0 {
		indices = []int{ownGPU(cmd)}
	}
	exact, _ := cmd.Flags().GetBool("exact-float32")
	closeAll := func() {
		for _, gpu := range gpus {
			gpu.Close()
		}
		gpus = nil
	}
	for _, index := range slices.Repeat(indices, 2) {
		gpu, err := cuda.New(cuda.Options{Index: index, ExactFloat32: exact})
		if err != nil {
			if closeAll(); !auto {
				return nil, 0, nil, err
			}
			warnf(cmd, "%v", err)
			break
		}
		gpus = append(gpus, gpu)
	}
	threads = threadsOf(cmd)
	if auto && len(gpus) > 0 {
		notef(cmd, "device: %v", gpus[0])
	} else if auto {
		cpu := graph.NewCPU(threads)
		notef(cmd, "device: %v", cpu)
		cpu.Close()
	}
	before := runtime.GOMAXPROCS(threads)
	if groupOf(cmd) != nil {
		runtime.GOMAXPROCS(threads + 1) // or other ranks would wait while a chunk is tracked here
	}
	return gpus, threads, func() { closeAll(); runtime.GOMAXPROCS(before) }, nil
}

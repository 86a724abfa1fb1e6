package main

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
)

const deviceFlag = "device"

// addComputeFlags gives cmd the flags --device and --threads. When cmd runs, the device is known to exist
// and the result points at a thread count of 1 or more.
func addComputeFlags(cmd *cobra.Command) (threads *int) {
	device := deviceValue("auto")
	threads = new(runtime.GOMAXPROCS(0))
	cmd.Flags().Var(&device, deviceFlag, "where to compute: auto, cpu or cuda[:N]")
	cmd.Flags().Var((*threadsValue)(threads), "threads", "CPU threads to use")
	return threads
}

// gpuAskedFor returns the number of the GPU that --device names, if it names one.
func gpuAskedFor(cmd *cobra.Command) (index int, asked bool, err error) {
	flag := cmd.Flags().Lookup(deviceFlag)
	if flag == nil || !strings.HasPrefix(flag.Value.String(), "cuda") {
		return 0, false, nil
	}
	if _, number, found := strings.Cut(flag.Value.String(), ":"); found {
		if index, err = strconv.Atoi(number); err != nil {
			return 0, true, fmt.Errorf("--device %s: %s runs on one GPU", flag.Value, cmd.Name())
		}
	}
	return index, true, nil
}

// checkDevice returns an error if cmd was asked for a GPU that this build or this machine lacks.
func checkDevice(cmd *cobra.Command) error {
	index, asked, err := gpuAskedFor(cmd)
	if err == nil && asked && index >= cuda.Count() {
		_, err = cuda.New(cuda.Options{Index: index}) // for its reason
		err = fmt.Errorf("--device %s: %w", cmd.Flags().Lookup(deviceFlag).Value, err)
	}
	return err
}

type deviceValue string

var devicePattern = regexp.MustCompile(`^(auto|cpu|cuda(:\d+(,\d+)*)?)$`)

func (d *deviceValue) String() string { return string(*d) }
func (d *deviceValue) Type() string   { return "NAME" }

func (d *deviceValue) Set(s string) error {
	if !devicePattern.MatchString(s) {
		return errors.New("want auto, cpu, cuda or cuda:N")
	}
	*d = deviceValue(s)
	return nil
}

type threadsValue int

// maxThreads is far above any machine's core count, and keeps a slip of the finger from exhausting memory.
const maxThreads = 4096

func (t *threadsValue) String() string { return strconv.Itoa(int(*t)) }
func (t *threadsValue) Type() string   { return "N" }

func (t *threadsValue) Set(s string) error {
	n, err := strconv.Atoi(s)
	if err != nil || n < 1 || n > maxThreads {
		return fmt.Errorf("want a whole number from 1 to %d", maxThreads)
	}
	*t = threadsValue(n)
	return nil
}

// onDevice gives cmd the compute flags, and makes it run with the device that they ask for.
func onDevice(cmd *cobra.Command, run func(cmd *cobra.Command, args []string, device graph.Device) error) {
	threads := addComputeFlags(cmd)
	exact := cmd.Flags().Bool("exact-float32", false, "on a GPU, keep matrix products off the TF32 tensor cores")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// More threads than processors would only wait for each other, and the results are the same.
		usable := min(*threads, runtime.NumCPU())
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
	index, asked, err := gpuAskedFor(cmd)
	switch {
	case err != nil:
		return nil, err
	case asked:
		return cuda.New(cuda.Options{Index: index, ExactFloat32: exact})
	case cmd.Flags().Lookup(deviceFlag).Value.String() == "cpu":
		return graph.NewCPU(threads), nil
	}
	if cuda.Count() > 0 {
		if device, err = cuda.New(cuda.Options{ExactFloat32: exact}); err != nil {
			warnf(cmd, "%v", err)
		}
	}
	if device == nil {
		device = graph.NewCPU(threads)
	}
	notef(cmd, "device: %v", device)
	return device, nil
}

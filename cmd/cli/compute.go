package cli

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"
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

// threadsOf returns the threads that this process may use. More than it has processors would only wait for each
// other, and the results are the same. Unless --threads says otherwise, ranks divide the processors that they share.
func threadsOf(cmd *cobra.Command) int {
	flag := cmd.Flags().Lookup("threads")
	threads := min(int(*flag.Value.(*threadsValue)), runtime.NumCPU())
	if !flag.Changed {
		threads = max(threads/ranksOf(cmd).Place().Sharing, 1)
	}
	return threads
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

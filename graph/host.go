package graph

import (
	"fmt"

	"github.com/clew/clew/internal/memory"
)

// OnHost returns v as change leaves it. In the middle of every run, the program waits for v and calls change on the
// host, whose error ends the run. Use it for what no kernel can do, such as talking to another process.
//
// Explain lists its transfers and its wait, with the given purpose, such as "to be added over 2 ranks". Strict
// forbids it. No Select skips it, and change must not use the device.
func (b *Builder) OnHost(v Value, purpose string, change func(Buffer) error) Value {
	b.Check(change != nil, "OnHost has no function")
	return b.call(&hostKernel{purpose, change}, v.Dtype(), v.shape, v)
}

type hostKernel struct {
	purpose string
	change  func(Buffer) error
}

func (k *hostKernel) CPU(args Args) []Task {
	return []Task{{Items: 1, Run: func([]float32, int, int) {
		copy(args.Out[0].bytes, args.In[0].bytes)
		if err := k.change(args.Out[0]); err != nil {
			panic(err) // the device returns it
		}
	}}}
}

// CUDA gives no launches: the device runs a hostStep in their place.
func (k *hostKernel) CUDA(CUDAArgs) []Launch { return nil }

func onHost(k Kernel) bool {
	_, is := k.(*hostKernel)
	return is
}

func (p *plan) costsOnHost(of func(*hostKernel, *launch) []Cost) (costs []Cost) {
	for _, l := range p.launches {
		if k, ok := l.kernel.(*hostKernel); ok {
			costs = append(costs, of(k, l)...)
		}
	}
	return costs
}

func (k *hostKernel) cost(l *launch, kind string, bytes int, what string) Cost {
	return Cost{kind, originOf(l.node), bytes, fmt.Sprintf("in every run, %s %s", what, k.purpose)}
}

func (k *hostKernel) cpuCosts(l *launch) []Cost {
	bytes := l.out[0].bytes()
	return []Cost{k.cost(l, costTransfer, bytes, "the value leaves the program"), k.cost(l, costWait, bytes, "the program waits for the value")}
}

func (k *hostKernel) cudaCosts(l *launch) (costs []Cost) {
	cutIntoWindows(1, func(int) int { return l.out[0].bytes() }, func(_, _, bytes int, _ bool) {
		costs = append(costs, k.cost(l, costTransfer, bytes, "the value is downloaded"), k.cost(l, costWait, bytes, "the GPU stands idle for the value"))
	})
	return append(costs, k.cost(l, costTransfer, l.out[0].bytes(), "the value is uploaded again, since it left"))
}

// A hostStep is a hostKernel on a CUDA device.
type hostStep struct {
	*launch
	in  mirror
	out uint64
}

func newHostStep(l *launch, in CUDABuffer, out uint64) *hostStep {
	return &hostStep{l, mirror{Transfer: Transfer{memory.Zeros[byte](in.Bytes), in.Address}, inArena: true}, out}
}

func (h *hostStep) run(d *cudaDevice) (err error) {
	h.in.ahead, d.fetching = true, append(d.fetching[:0], &h.in)
	if err := d.fetch(d.fetching); err != nil {
		return err
	}
	if panicked := try(func() { err = h.kernel.(*hostKernel).change(Buffer{h.in.Host}) }); panicked != nil {
		err = panicked
	}
	if err != nil {
		return fmt.Errorf("%s failed: %w", describe(h.node), err)
	}
	return d.driver.Upload(Transfer{h.in.Host, h.out})
}

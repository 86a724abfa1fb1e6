package graph

// OnHost returns v as change leaves it. In the middle of every run that needs the result, the program waits for v and
// calls change with a copy of it on the host. Use it for what no kernel can do, such as talking to another process.
// No Select skips it. change must neither keep the buffer nor use the device. Its error ends the call, and state then
// holds whatever had been written before.
//
// Explain lists its transfers and its wait, with the given purpose, such as "to be added over 2 ranks". Strict
// forbids it.
func (b *Builder) OnHost(v Value, purpose string, change func(Buffer) error) Value {
	b.Check(change != nil, "OnHost has no function")
	return b.call(&hostKernel{purpose, change}, v.Dtype(), v.shape, v)
}

// A hostKernel is used by pointer, so that no two calls merge.
type hostKernel struct {
	purpose string
	change  func(Buffer) error
}

func onHost(k Kernel) bool {
	_, is := k.(*hostKernel)
	return is
}

func (k *hostKernel) CPU(args Args) []Task {
	return []Task{{Items: 1, Run: func([]float32, int, int) {
		copy(args.Out[0].bytes, args.In[0].bytes)
		if err := k.change(args.Out[0]); err != nil {
			panic(err) // the device returns it
		}
	}}}
}

// CUDA gives no launches: the device runs a hostStage in their place.
func (k *hostKernel) CUDA(CUDAArgs) []Launch { return nil }

// hostCost is a transfer or a wait of a launch whose kernel is a hostKernel.
func (l *launch) hostCost(kind string, bytes int, what string) Cost {
	return Cost{kind, originOf(l.node), bytes, "in every run, " + what + " " + l.kernel.(*hostKernel).purpose}
}

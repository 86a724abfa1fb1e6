package plan

// OnHost returns v as change leaves it, which every run calls with a copy of v on the host.
func (b *Builder) OnHost(v Value, purpose string, change func([]byte) error) Value {
	return b.CallOne(&Host{purpose, change}, v.Dtype(), v.Shape, v)
}

// A Host is used by pointer, so that no two calls merge.
type Host struct {
	purpose string
	Change  func([]byte) error
}

// OnHost reports whether a kernel is a step on the host.
func OnHost(k any) bool {
	_, is := k.(*Host)
	return is
}

// HostCost is a transfer or a wait of a launch whose kernel is a hostKernel.
func (l *Launch) HostCost(kind string, bytes int, what string) Cost {
	return Cost{kind, l.Node, bytes, "in every run, " + what + " " + l.Kernel.(*Host).purpose}
}

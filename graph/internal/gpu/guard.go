package gpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

// A captured graph has a fixed list of launches on the drivers that we support. So a guarded kernel is launched
// regardless, and its threads return at once unless the guard holds.

// skippable reports whether a launch has a guard that this device follows. A user's PTX is left as it was written.
func skippable(l *plan.Launch) bool {
	return l.Guard.Condition != nil && l.Guard.Condition.Constant == nil && !plan.IsUsers(l.Kernel)
}

func (e *executable) conditionOf(l *plan.Launch) uint64 {
	return e.addressOf(l.Guard.Condition) + uint64(l.Guard.Offset)
}

// unless returns a block of PTX that does an instruction unless the guard, whose condition is at %slot, holds.
func unless(g plan.Guard, instruction string) string {
	return fmt.Sprintf("\t{\n\t.reg .b32 %%condition;\n\t.reg .pred %%skips;\n\tld.u8 %%condition, [%%slot];\n"+
		"\tsetp.%s.u32 %%skips, %%condition, 0;\n\t@%%skips %s;\n\t}\n", choose(g.Branch, "eq", "ne"), instruction)
}

// guarded returns a launch of a copy of the kernel that takes the condition's address last, and looks there first.
func (e *executable) guarded(l *plan.Launch, launch cudadriver.Launch, libraries libraries) cudadriver.Launch {
	text := ptxHeader
	for _, d := range libraries.of(launch) {
		if d.name == launch.Entry {
			head, body, _ := strings.Cut(d.text, "{")
			d.text = strings.Replace(head, ")", ", .param .u64 guard)", 1) +
				"{\n\t.reg .b64 %slot;\n\tld.param.u64 %slot, [guard];\n" + unless(l.Guard, "ret") + body
		}
		text += d.text
	}
	launch.PTX, launch.Params = text, append(slices.Clip(launch.Params), e.conditionOf(l))
	return launch
}

// clearSkippable writes zeros where a Select may read, and ignore, a result that has never been made. Tools that look
// for reads of unwritten memory would report that.
func (e *executable) clearSkippable() error {
	guards := map[*plan.Array]plan.Guard{}
	for _, l := range e.plan.Launches {
		for _, v := range l.In {
			if g, ok := guards[v.Array]; ok && (g != l.Guard || !skippable(l)) {
				delete(guards, v.Array)
				if err := e.device.driver.Upload(cudadriver.Transfer{Host: memory.Zeros[byte](v.Array.Bytes()), Address: e.addressOf(v.Array)}); err != nil {
					return err
				}
			}
		}
		for _, a := range l.Out {
			if skippable(l) {
				guards[a] = l.Guard
			}
		}
	}
	return nil
}

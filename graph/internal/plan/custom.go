package plan

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/internal/fold"
)

// A Custom is an op's own kernel, in a wrapper that is a cpu.Kernel and may be a gpu.Kernel.
type Custom interface {
	// Unwrap returns the kernel as the op gave it.
	Unwrap() any
	// Fold returns a kernel that does more work too, or nil if there is none.
	Fold(fold.Work) Custom
}

func unwrapped(k any) any {
	if c, ok := k.(Custom); ok {
		return c.Unwrap()
	}
	return k
}

// IsUsers reports whether a kernel comes from outside the library, whose own are tested against references.
func IsUsers(k any) bool {
	t := reflect.TypeOf(unwrapped(k))
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	within, ours := strings.CutPrefix(t.PkgPath(), node.ModulePath)
	return !ours || strings.HasPrefix(within, "examples/") || strings.HasSuffix(within, "_test")
}

// WroteInputError says that a launch has changed its input i.
func WroteInputError(l *Launch, i int) error {
	return fmt.Errorf("its kernel %T changed In[%d], which other nodes and gradients read: "+
		"write the result to Out, or list a state that it updates in Call.State", unwrapped(l.Kernel), i)
}

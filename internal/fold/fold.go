// Package fold names the work that the compiler offers to one of the library's kernels, to save the launch beside it.
//
// A kernel takes offers by having the method Fold(fold.Work) graph.Kernel, which returns the kernel that does both jobs, or nil.
package fold

// Work is one of this package's types.
type Work interface{ work() }

// ReLU applies that function to the first result.
type ReLU struct{}

// ReLUGrad sets the first result to 0 where a ReLU's output is not positive. That output becomes the last input.
type ReLUGrad struct{}

// Matrices is the shape of an array before its last two axes change places.
type Matrices struct{ Stack, Rows, Cols int }

// TransposeResult stores the first result transposed.
type TransposeResult struct{ Matrices }

// TransposeInput takes an input as it is before its transposition.
type TransposeInput struct {
	Index int
	Matrices
}

func (ReLU) work()            {}
func (ReLUGrad) work()        {}
func (TransposeResult) work() {}
func (TransposeInput) work()  {}

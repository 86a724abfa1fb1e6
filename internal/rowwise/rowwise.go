// Package rowwise is how an op of the library tells the compiler that its kernel works on each row of a batch by itself.
// The compiler then runs it in one launch with its neighbours.
package rowwise

// A Kernel makes row r of its outputs from row r of some inputs. The rows are the first axis of the first such input, or
// else of the first output.
//
// On the CPU, each of its tasks has the same number of items for every row, in order. On CUDA it is one launch, of 256
// threads a block, that is right on any grid: block b of n does the b-th of n equal parts of the rows, if n divides them.
// rowwise.cuh finds that part.
type Kernel interface{ RowUse() Use }

// A Use says how a Kernel touches its memory. It may read any part of the inputs that are not listed.
type Use struct {
	// In lists the inputs that it reads by row.
	In []int
	// State says that its states go by row too. If not, no two rows may write the same part of one.
	State bool
	// Heavy says that a row is far more work than its elements suggest, so that a batch is too much for one block or thread.
	Heavy bool
}

package work

// A Task is a loop over independent items. Workers take ranges of it in no fixed order, so the result of an
// item must not depend on the range it comes in. A task ends before the next one starts.
type Task struct {
	// Items is the length of the loop.
	Items int
	// Cost is a rough time for one item, in nanoseconds. It decides whether and how finely the loop is shared.
	Cost int
	// Scratch is the number of float32 values that Run needs for itself.
	Scratch int
	// Run does items lo to hi-1 and allocates nothing. Its scratch is 64-byte aligned and holds leftovers.
	Run func(scratch []float32, lo, hi int)
}

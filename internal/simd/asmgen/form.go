package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// A form is an instruction set. A routine is described once, and gives each element the same operations, with
// their operands in the same order, in every form.
type form struct {
	name     string
	width    int
	register func() reg.VecVirtual
}

var (
	avx2   = &form{"AVX2", 8, build.YMM}
	avx512 = &form{"AVX512", 16, build.ZMM}
)

var (
	// target is the form being written.
	target *form
	// vectorWidth and doubleWidth are the numbers of float32 and of float64 values in one of its vectors.
	vectorWidth, doubleWidth, vectorBytes int
)

// inForms returns a function that writes routines in each of the forms.
func inForms(write func(), forms ...*form) func() {
	return func() {
		for _, target = range forms {
			vectorWidth, doubleWidth, vectorBytes = target.width, target.width/2, target.width*floatBytes
			write()
		}
	}
}

func newVector() reg.VecVirtual { return target.register() }

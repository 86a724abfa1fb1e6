//go:build !noasm

package isa

import "golang.org/x/sys/cpu"

var (
	// AVX2 includes FMA and BMI1.
	AVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1
	// AVX512 is F and DQ, and implies AVX2. It may change whenever no kernel is running.
	AVX512 = AVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
)

//go:build !noasm

package isa

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

const zen5Family = 0x1a

var (
	// AVX2 includes FMA and BMI1.
	AVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1
	// AVX512 is F and DQ, and implies AVX2. It may change whenever no kernel is running.
	AVX512 = AVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
	// SplitLoads sends half of a narrow product's loads through the integer unit. Zen 5 has load ports to spare there,
	// while on Intel's processors the move to a vector would take the place of an FMA. The bits are the same.
	SplitLoads = cpuid.CPU.VendorID == cpuid.AMD && cpuid.CPU.Family >= zen5Family
)

//go:build !amd64 || noasm

package isa

// These are false in a build without that assembly.
var AVX512, SplitLoads bool

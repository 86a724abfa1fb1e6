//go:build !amd64 || noasm

package isa

// AVX512 is false in a build without that assembly.
var AVX512 bool

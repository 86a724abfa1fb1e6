// Package isa says which instruction sets the routines of package simd use on amd64. It stands apart so that
// kerneltest can switch one off.
package isa

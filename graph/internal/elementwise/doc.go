// Package elementwise defines the dtypes and elementwise functions that the compiler knows, and their loops on the
// host. Those loops are what a function means: the CPU device runs them, constants fold through them, and the CUDA
// device is tested against them.
package elementwise

// Package cuda runs compiled graphs on an NVIDIA GPU of compute capability 8.0 or later.
//
// It needs the build tag gpu, cgo and CUDA's headers to build, and only the driver to run. Without the tag,
// [New] returns an error that says how to get such a build.
//
// One locked goroutine makes every call of the driver, so any goroutine may use a device.
package cuda

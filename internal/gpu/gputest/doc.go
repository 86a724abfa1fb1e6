// Package gputest gives tests CUDA devices: the first GPU, which may be the simulator, one with a deliberate fault,
// and one that only records its launches. It needs the build tag gpu.
package gputest

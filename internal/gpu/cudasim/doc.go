// Package cudasim is the Go face of a CUDA simulator: a stand-in for libcuda.so.1 that runs PTX on the CPU, and
// refuses much that a GPU would let pass. The command in ./build makes the library, and a binary runs on it when
// LD_LIBRARY_PATH names its folder. README.md says what it catches and what it cannot show.
//
// With the build tag gpu, Active says whether the process is on the simulator, and Read returns its counts of
// launches, transfers, allocations and waits. Only tests import this package.
package cudasim

// Package ops holds Clew's Gorgonia ops: those an environment is made of, network layers, the Beta
// distribution, and the pieces of an optimiser.
//
// Each checks shapes and dtypes when its node is made, and has a gradient where one makes sense. Each runs in
// a graph.Program, and, more slowly, on Gorgonia's TapeMachine.
//
// Numbers are float32, indices and voxels int32, and conditions bool. A voxel is (z, y, x), and a tensor of
// volumes is (N, C, D, H, W). Ops on scans work on a batch of N lanes; an (N) node of cases says which of
// several volumes, of any shapes, each lane is in.
//
// An op's CUDA kernels are in the .cu file of its name, which opens by saying how its threads share the work.
// Their PTX is committed in ptx/, and go generate -tags gpu rebuilds it. Indices, masks, patches, scatters,
// Uniform and Shuffle are the same on every device, bit for bit.
package ops

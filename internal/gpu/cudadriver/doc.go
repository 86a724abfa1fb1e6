// Package cudadriver is the seam between the CUDA device's logic, in graph/internal/gpu, and its hardware, in
// graph/cuda. It keeps the [Driver] out of the public API, so that it can change, and lets tests supply their own.
package cudadriver

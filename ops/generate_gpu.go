//go:build gpu

package ops

//go:generate go run ../internal/gpu/nvcc

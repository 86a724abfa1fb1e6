//go:build gpu

package gpu

//go:generate go run ../../../internal/gpu/nvcc

//go:build gpu

package lanes

//go:generate go run ../../../internal/gpu/nvcc

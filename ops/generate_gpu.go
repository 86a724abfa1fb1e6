//go:build gpu

package ops

//go:generate go run ../internal/nvcc

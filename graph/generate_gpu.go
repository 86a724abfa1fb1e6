//go:build gpu

package graph

//go:generate go run ../internal/gpu/nvcc

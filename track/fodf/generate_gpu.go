//go:build gpu

package fodf

//go:generate go run ../../internal/gpu/nvcc

// Package safetensors reads and writes the safetensors format, in which PyTorch users exchange weights.
//
// A file is the length of a JSON header as a little-endian uint64, the header, and the tensors' bytes,
// little-endian and C-ordered, with no gaps. The header maps each tensor's name to its dtype, shape and
// range of bytes, and "__metadata__" to a map of strings.
package safetensors

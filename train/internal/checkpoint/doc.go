// Package checkpoint reads and writes the container of a training checkpoint: a JSON header and named arrays.
//
// A file is, with numbers in little-endian order:
//
//	8 bytes  "CLEWCKPT"
//	uint32   the format version
//	uint32   the length of the header
//	JSON     {"run": ..., "arrays": [{"name", "dtype", "shape", "bytes"}, ...]}
//	         the arrays' data, in that order
//	uint32   the CRC-32C of all that comes before
//
// Every version keeps the first two fields and the last, so that a reader can tell a newer file from a damaged one.
package checkpoint

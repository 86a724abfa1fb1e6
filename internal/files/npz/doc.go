// Package npz reads and writes NumPy's .npz archives.
//
// Reading converts any real dtype, byte order and memory order to the Go type asked for, in C order, and
// allocates only for data that the file really holds.
package npz

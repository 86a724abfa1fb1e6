// Package memory allocates the large, aligned blocks that kernels work on, and knows how much the process may have.
package memory

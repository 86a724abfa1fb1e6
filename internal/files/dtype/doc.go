// Package dtype decodes the real number types that array files store.
package dtype

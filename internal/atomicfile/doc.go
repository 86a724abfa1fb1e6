// Package atomicfile writes files that are either whole or absent.
package atomicfile

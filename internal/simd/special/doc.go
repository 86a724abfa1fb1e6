// Package special holds the scalar functions that package math lacks.
package special

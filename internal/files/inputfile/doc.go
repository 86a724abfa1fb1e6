// Package inputfile opens files whose length is known before they are read, so that a reader can hold what a
// header claims against it.
package inputfile

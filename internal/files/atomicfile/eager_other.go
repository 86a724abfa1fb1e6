//go:build !linux

package atomicfile

import "os"

func startStoring(*os.File) {}

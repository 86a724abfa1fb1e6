package cudasim

import "embed"

// Source holds the simulator's C++, under src.
//
//go:embed src
var Source embed.FS

// Package cli is the clew command line: flags in, one library call, output out.
//
// A program that registers networks, channels or features and then calls [Main] has every command, and each knows them.
package cli

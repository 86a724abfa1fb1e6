//go:build !linux

package cli

func restartWithOneArena() {}

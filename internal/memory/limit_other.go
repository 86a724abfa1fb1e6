//go:build !linux && !darwin

package memory

func findLimits() []limit { return []limit{{0, installedWords, resident}} }

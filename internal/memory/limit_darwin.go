package memory

import "golang.org/x/sys/unix"

func findLimits() []limit {
	bytes, _ := unix.SysctlUint64("hw.memsize") // 0, which is unknown, on an error
	return []limit{{bytes, installedWords, resident}}
}

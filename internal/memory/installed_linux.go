package memory

import "golang.org/x/sys/unix"

func installed() (bytes uint64, known bool) {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0, false
	}
	return (uint64(info.Totalram) + uint64(info.Totalswap)) * uint64(info.Unit), true
}

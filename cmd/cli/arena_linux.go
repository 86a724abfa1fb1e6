package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// restartWithOneArena is for ulimit -v. The C library otherwise reserves 64 MB of addresses for each thread, and
// it reads this setting only at the start. Clew's own memory is Go's.
func restartWithOneArena() {
	const setting = "MALLOC_ARENA_MAX"
	var addresses unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &addresses) != nil || addresses.Cur == unix.RLIM_INFINITY || os.Getenv(setting) != "" {
		return
	}
	if self, err := os.Executable(); err == nil && os.Setenv(setting, "1") == nil {
		_ = unix.Exec(self, os.Args, os.Environ())
		os.Unsetenv(setting) // it failed, so this process goes on as it is
	}
}

package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	prefix, suffix = ".clew-", ".tmp"
	lockName       = ".clew-lock"
	scratchName    = ".clew-scratch"
	// A stage whose lock proves nothing is taken for a leftover once it has lain unchanged this long.
	staleAfter = time.Hour
)

// A stage is a hidden folder in which files are written before they move up into place. Its process holds a lock on it,
// which dies with the process, and that tells a leftover from a write that is under way.
type stage struct {
	path string
	lock *flock.Flock
}

// live holds this process's stages.
var live = struct {
	sync.Mutex
	stages map[*stage]bool
}{stages: map[*stage]bool{}}

// hostPrefix begins the names of this machine's stages. Some cluster file systems show a lock to no other machine.
var hostPrefix = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s%08x-", prefix, crc32.ChecksumIEEE([]byte(host)))
})

func newStage(dir string) (*stage, error) {
	sweep(dir)
	live.Lock()
	defer live.Unlock()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for {
		s := &stage{path: filepath.Join(dir, hostPrefix()+rand.Text()+suffix)}
		if err := os.Mkdir(s.path, 0o700); err != nil {
			return nil, err
		}
		s.lock = lockOf(s.path)
		held, lockErr := s.lock.TryLock() // an error is a file system with no locks, or a stage that is gone
		if _, err := os.Stat(s.path); (held || lockErr != nil) && !errors.Is(err, fs.ErrNotExist) {
			live.stages[s] = true
			return s, nil
		}
		s.lock.Close() // another process's sweep came before the lock
	}
}

func lockOf(stage string) *flock.Flock {
	return flock.New(filepath.Join(stage, lockName), flock.SetFlag(os.O_RDWR|os.O_CREATE))
}

func (s *stage) remove() {
	s.lock.Close()
	os.RemoveAll(s.path)
	live.Lock()
	defer live.Unlock()
	delete(live.stages, s)
}

// Abandon is for a process that is about to exit with work under way. It removes the temporary files, and blocks every
// later write for ever.
func Abandon() {
	live.Lock()
	for s := range live.stages {
		s.lock.Close()
		os.RemoveAll(s.path)
	}
}

// sweep removes what killed processes have left in a folder.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, suffix) {
			continue
		}
		path := filepath.Join(dir, name)
		if !(entry.IsDir() && strings.HasPrefix(name, hostPrefix()) && removeIfUnlocked(path)) && isStale(path) {
			os.RemoveAll(path)
		}
	}
}

// removeIfUnlocked reports whether the stage's lock could tell.
func removeIfUnlocked(stage string) bool {
	lock := lockOf(stage)
	free, err := lock.TryLock()
	if !free {
		return err == nil
	}
	// It moves away under the lock, so that a process which has only just made it finds it gone.
	if aside := filepath.Join(filepath.Dir(stage), hostPrefix()+rand.Text()+suffix); os.Rename(stage, aside) == nil {
		stage = aside
	}
	lock.Close()
	os.RemoveAll(stage)
	return true
}

func isStale(stage string) bool {
	stale := true
	_ = filepath.WalkDir(stage, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		stale = stale && err == nil && time.Since(info.ModTime()) > staleAfter
		return nil
	})
	return stale
}

var stageInPath = regexp.MustCompile(regexp.QuoteMeta(prefix) + `[0-9a-f]{8}-[A-Z2-7]+` + regexp.QuoteMeta(suffix) + `[/\\]?`)

// Unstaged returns err, of a writer that was given a temporary path, with the file's own path in its message.
func Unstaged(err error) error {
	if err == nil {
		return nil
	}
	return unstaged{err}
}

type unstaged struct{ error }

func (e unstaged) Error() string { return stageInPath.ReplaceAllString(e.error.Error(), "") }
func (e unstaged) Unwrap() error { return e.error }

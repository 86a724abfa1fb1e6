package setting

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// An Entry is a value under its name.
type Entry[T any] struct {
	Name  string
	Value T
}

// A Registry is the one table of a kind of name, to which users may add. It is safe for concurrent use.
type Registry[T any] struct {
	mutex   sync.RWMutex
	entries []Entry[T]
}

// NewRegistry returns a registry that holds the entries.
func NewRegistry[T any](entries ...Entry[T]) *Registry[T] { return &Registry[T]{entries: entries} }

var plainName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)

// Add returns an error, which speaks of the kind, if the name is taken or could not be typed as a setting.
func (r *Registry[T]) Add(kind, name string, value T) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case !plainName.MatchString(name):
		return fmt.Errorf("register the %s %q: a name is a letter, and then letters, digits or any of _.-", kind, name)
	case r.index(name) >= 0:
		return fmt.Errorf("register the %s %q: that name is taken", kind, name)
	}
	r.entries = append(r.entries, Entry[T]{name, value})
	return nil
}

func (r *Registry[T]) index(name string) int {
	return slices.IndexFunc(r.entries, func(e Entry[T]) bool { return e.Name == name })
}

// Find returns the value of a name.
func (r *Registry[T]) Find(name string) (value T, found bool) {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	if i := r.index(name); i >= 0 {
		return r.entries[i].Value, true
	}
	return value, false
}

// Names returns the names in the order in which they were added.
func (r *Registry[T]) Names() (names []string) {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	for _, e := range r.entries {
		names = append(names, e.Name)
	}
	return names
}

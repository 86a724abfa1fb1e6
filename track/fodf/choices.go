package fodf

import (
	"fmt"
	"slices"
	"strings"
)

// A Choice is a name that a setting may have.
type Choice struct{ Name, About string }

// Choices are all the names of one kind, from which help, completion and errors are made.
type Choices []Choice

// Names returns the names alone.
func (c Choices) Names() (names []string) {
	for _, choice := range c {
		names = append(names, choice.Name)
	}
	return names
}

// String lists the names, each with a few words about it.
func (c Choices) String() string {
	var parts []string
	for _, choice := range c {
		parts = append(parts, fmt.Sprintf("%s (%s)", choice.Name, choice.About))
	}
	return either(parts)
}

// either lists words as "a, b or c".
func either(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}

func (c Choices) check(kind, name string) error {
	if !slices.Contains(c.Names(), name) {
		return fmt.Errorf("there is no %s %q: use %v", kind, name, c)
	}
	return nil
}

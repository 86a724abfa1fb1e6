//go:build !noasm && !windows

package manual

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	codeSpan        = regexp.MustCompile("`([^`]+)`")
	quotedOrComment = regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'|(?m:(^|\s)#.*)|\\\n`)
	commandEnd      = regexp.MustCompile(`[\n|;&()<>]`)
	clewBinary      = regexp.MustCompile(`^clew(-gpu|-mpi)?$`)
	plainWord       = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	longFlag        = regexp.MustCompile(`^--[\w-]+`)
)

// checkNames looks up the commands, flags and make targets that a page names, without running them.
func (s shell) checkNames(p page) (all error) {
	check := func(place, script string) {
		for _, command := range commandEnd.Split(quotedOrComment.ReplaceAllString(script, " "), -1) {
			if err := s.checkCommand(strings.Fields(command)); err != nil {
				all = errors.Join(all, fmt.Errorf("%s: %s: %w", place, strings.TrimSpace(command), err))
			}
		}
	}
	for _, b := range p.blocks {
		if b.language == "sh" {
			check(b.place, b.code)
		}
	}
	for _, m := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
		check(p.name, strings.ReplaceAll(m[1], "\n", " "))
	}
	return all
}

func (s shell) checkCommand(words []string) error {
	if len(words) < 2 || words[0] == "go" && words[1] != "run" {
		return nil
	}
	if at := slices.Index(words, "make"); at >= 0 {
		return checkTargets(words[at+1:])
	}
	if at := slices.IndexFunc(words, func(word string) bool { return clewBinary.MatchString(path.Base(word)) }); at >= 0 {
		return s.checkArguments(words[at+1:])
	}
	return nil
}

func checkTargets(words []string) error {
	makefile, err := os.ReadFile(filepath.Join(root, "Makefile"))
	if err != nil {
		return err
	}
	for _, word := range words {
		if plainWord.MatchString(word) && !strings.Contains(string(makefile), "\n"+word+":") {
			return fmt.Errorf("the Makefile has no target %s", word)
		}
	}
	return nil
}

// checkArguments follows the subcommands down through their help, and then finds each flag in it.
func (s shell) checkArguments(words []string) error {
	command := "clew"
	help := s.help(command)
	for _, word := range words {
		if word == "help" {
			continue
		}
		if !plainWord.MatchString(word) || !strings.Contains(help, "\nCommands:\n") {
			break
		}
		command += " " + word
		if help = s.help(command); !regexp.MustCompile(`(?m)^Usage:\n +` + command + `\s`).MatchString(help) {
			return fmt.Errorf("there is no command %s", command)
		}
	}
	for _, word := range words {
		if flag := longFlag.FindString(word); flag != "" && !regexp.MustCompile(`(?m)^ +(-\w, )?`+flag+` `).MatchString(help) {
			return fmt.Errorf("%s has no flag %s", command, flag)
		}
	}
	return nil
}

// help returns nothing if the command fails.
func (s shell) help(command string) string {
	text, ok := s.helps.Load(command)
	if !ok {
		out, err := exec.Command(s.binary, append(strings.Fields(command)[1:], "--help")...).Output()
		if err != nil {
			return ""
		}
		text, _ = s.helps.LoadOrStore(command, string(out))
	}
	return text.(string)
}

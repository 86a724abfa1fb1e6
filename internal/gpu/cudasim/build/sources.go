package main

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/clew/clew/internal/gpu/cudasim"
)

var (
	functionName = regexp.MustCompile(`\b(cu[A-Z]\w+)`)
	resultName   = regexp.MustCompile(`(?m)^\s*(CUDA_SUCCESS|CUDA_ERROR_\w+)\s*=`)
)

// sources returns the text of every file of the build, by path: the simulator's own, CUDA's header, and two that
// are derived from the header.
func sources(header []byte) (map[string]string, error) {
	files := map[string]string{
		"cuda.h":          string(header),
		"results.inc":     expand("RESULT(%s)\n", resultName, header),
		"unsupported.cpp": unsupported(header),
	}
	err := fs.WalkDir(cudasim.Source, "src", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := cudasim.Source.ReadFile(path)
		files[strings.TrimPrefix(path, "src/")] = string(text)
		return err
	})
	return files, err
}

// unsupported defines every function that the header mentions, in any version, so that whatever was built with
// it loads. The definitions are weak and give way to the simulator's own. 801 is CUDA_ERROR_NOT_SUPPORTED.
func unsupported(header []byte) string {
	return "extern \"C\" {\nstatic int unsupported() { return 801; }\n" +
		expand("[[gnu::weak, gnu::alias(\"unsupported\")]] int %s();\n", functionName, header) + "}\n"
}

// expand formats one line for each distinct name that a pattern finds in the header.
func expand(format string, pattern *regexp.Regexp, header []byte) string {
	var lines []string
	for _, match := range pattern.FindAllSubmatch(header, -1) {
		lines = append(lines, fmt.Sprintf(format, match[1]))
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}

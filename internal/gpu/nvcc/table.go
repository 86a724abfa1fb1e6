package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const tableHeader = "| Source | Kernel | Registers | Shared memory, bytes |\n|---|---|---|---|\n"

var (
	tableRows = regexp.MustCompile(regexp.QuoteMeta(tableHeader) + `(\|.*\n)*`)
	resources = regexp.MustCompile(`(?s)Compiling entry function '(\w+)'.*?Used (\d+) registers(?:, used \d+ barriers)?(?:, (\d+) bytes smem)?`)
)

// rewriteTable puts what ptxas reports for sm_90 under the table's header, so that the manual cannot go stale.
func rewriteTable(page string, modules []string) error {
	var rows []string
	for _, module := range modules {
		report, err := tool("ptxas", "-arch=sm_90", "-v", module, "-o", os.DevNull)
		if err != nil {
			return err
		}
		source := filepath.Dir(filepath.Dir(module)) + "/" + strings.TrimSuffix(filepath.Base(module), ".ptx") + ".cu"
		for _, kernel := range resources.FindAllStringSubmatch(string(report), -1) {
			rows = append(rows, fmt.Sprintf("| `%s` | `%s` | %s | %s |\n", source, kernel[1], kernel[2], cmp.Or(kernel[3], "0")))
		}
	}
	slices.Sort(rows)

	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	if !tableRows.Match(text) {
		return fmt.Errorf("%s has no table of kernels", page)
	}
	return os.WriteFile(page, tableRows.ReplaceAllLiteral(text, []byte(tableHeader+strings.Join(rows, ""))), 0o666)
}

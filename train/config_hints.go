package train

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"
	"github.com/pelletier/go-toml/v2"
)

// explainUnknown suggests the nearest keys, from any table, or else lists those of the table that it is in.
func explainUnknown(path []string, known []configKey) string {
	message := fmt.Sprintf("there is no setting %q", strings.Join(path, "."))
	if len(path) == 0 {
		return message
	}
	// The fault is in the first part that names no table.
	depth := 0
	for depth < len(path)-1 && slices.ContainsFunc(known, func(k configKey) bool {
		return k.isTable() && k.in(path[:depth]) && strings.EqualFold(k.name, path[depth])
	}) {
		depth++
	}
	table, name := path[:depth], strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(path[depth]))

	var nearest, neighbours []string
	least := math.MaxInt
	for _, k := range known {
		edits, allowed := edlib.OSADamerauLevenshteinDistance(name, k.name), max(1, len(name)/3)
		if len(name) >= 3 && (strings.Contains(k.name, name) || strings.Contains(name, k.name)) {
			edits, allowed = min(edits, 2), 2 // such as patch_size or num_envs
		}
		cost := 2*edits + 1
		if k.in(table) { // wins a tie
			neighbours = append(neighbours, k.name)
			cost--
		}
		if edits > allowed || cost > least {
			continue
		}
		if cost < least {
			least, nearest = cost, nil
		}
		nearest = append(nearest, k.String())
	}
	if len(nearest) == 0 {
		return message + "; the choices here are " + strings.Join(neighbours, ", ")
	}
	return message + "; did you mean " + strings.Join(nearest, " or ") + "?"
}

// slips are habits from other formats and from word processors, which TOML forbids.
var slips = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`^\s*(;|//)`), "start a comment with #"},
	{regexp.MustCompile(`^\s*\w+\s*:`), "write key = value"},
	{regexp.MustCompile(`^[^#]*[“”‘’]`), "use straight quotes"},
	{regexp.MustCompile(`=\s*-?\d+,\d`), "write 0.5 for a fraction, 1_000 for a thousand, and a list in [brackets]"},
	{regexp.MustCompile(`=\s*(True|False|TRUE|FALSE|yes|no)\b`), "write true or false"},
	{regexp.MustCompile(`=\s*[A-Za-z]+\s*(#|$)`), "put text in quotes"},
}

func typingHint(text []byte, line int) string {
	lines := bytes.Split(text, []byte("\n"))
	for _, slip := range slips {
		if line >= 1 && line <= len(lines) && slip.pattern.Match(lines[line-1]) {
			return "; " + slip.hint
		}
	}
	return ""
}

var wrongType = regexp.MustCompile(`^cannot \w+ TOML (.+) into .*?(\S+)$`)

// explain words a decoding error in terms of settings, where the decoder speaks of Go's types.
func explain(bad *toml.DecodeError) string {
	message := strings.TrimPrefix(bad.Error(), "toml: ")
	key := strings.Join(bad.Key(), ".")
	match := wrongType.FindStringSubmatch(message)
	if match == nil {
		return strings.TrimPrefix(key+": "+message, ": ")
	}
	want, known := map[string]string{
		"int": "whole numbers, with no point or exponent", "uint64": "whole numbers, with no point or exponent", "float64": "a number",
		"bool": "true or false", "string": "text in quotes", "[3]int": "3 whole numbers, such as [8, 8, 8]",
	}[match[2]]
	if !known {
		want = "a [table] of settings"
	}
	return fmt.Sprintf("%s has a TOML %s, but takes %s", cmp.Or(key, "this setting"), match[1], want)
}

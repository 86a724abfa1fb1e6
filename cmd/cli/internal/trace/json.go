package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Strings are matched only so that what is inside them is not.
var stringOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\bNaN\b|\d[\d.eE+-]*`)

// normalise returns as strict JSON what Windows and Python write: a byte order mark, UTF-16, NaN for null,
// and 4.0 for 4. Lines keep their numbers.
func normalise(text []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return stringOrNumber.ReplaceAllFunc(text, func(token []byte) []byte {
		if string(token) == "NaN" {
			return []byte("null")
		}
		return bytes.TrimSuffix(token, []byte(".0"))
	}), err
}

// explain words a decoding error in terms of the file, with a line number if text is not nil.
func explain(err error, text []byte) error {
	at := func(offset int64, format string, args ...any) error {
		if text != nil {
			format = fmt.Sprintf("line %d: %s", 1+bytes.Count(text[:offset], []byte("\n")), format)
		}
		return fmt.Errorf(format, args...)
	}
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return at(bad.Offset, "it is not JSON: %w", err)
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := map[reflect.Kind]string{
			reflect.Int: "a whole number", reflect.Float32: "a number", reflect.Float64: "a number", reflect.Bool: "true or false",
			reflect.String: "a string", reflect.Slice: "an array", reflect.Array: "an array",
		}[bad.Type.Kind()]
		key := bad.Field[strings.LastIndex(bad.Field, ".")+1:]
		return at(bad.Offset, "%s has a JSON %s, want %s", cmp.Or(key, "it"), bad.Value, cmp.Or(want, "an object"))
	}
	if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("these rules have no setting %s", key)
	}
	return err
}

// MarshalJSON returns the trace as it was read, with the fields of t laid over it.
func (t Trace) MarshalJSON() ([]byte, error) {
	type fields Trace // without this method
	text, err := json.Marshal(fields(t))
	if err != nil || t.given == nil {
		return text, err
	}
	var trees [2]any
	for i, text := range [][]byte{t.given, text} {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber() // a 64-bit seed does not fit a float64
		if err := decoder.Decode(&trees[i]); err != nil {
			return nil, err
		}
	}
	keepUnknown(trees[0], trees[1])
	return json.Marshal(trees[1])
}

// keepUnknown adds to result, at every depth, the keys that only given has.
func keepUnknown(given, result any) {
	switch result := result.(type) {
	case []any:
		given, _ := given.([]any)
		for i := range min(len(given), len(result)) {
			keepUnknown(given[i], result[i])
		}
	case map[string]any:
		given, _ := given.(map[string]any)
		for key, value := range given {
			if _, known := result[key]; !known {
				result[key] = value
			} else if key != "terms" { // those of other rules would not add up to the reward
				keepUnknown(value, result[key])
			}
		}
	}
}

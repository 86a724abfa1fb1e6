package train

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/typed"
)

// maxConfigBytes is far above a config that names every setting.
const maxConfigBytes = 64 << 10

// ReadConfig reads a TOML file. Settings that it leaves out keep their defaults, and an unknown one is an error.
func ReadConfig(path string) (Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return Config{}, fmt.Errorf("read the config: %w", err)
	}
	defer file.Close()
	c, err := decodeConfig(file)
	if err == nil {
		err = c.Validate()
	}
	if err != nil {
		return Config{}, fmt.Errorf("config %s: %w", path, err)
	}
	return c, nil
}

func decodeConfig(r io.Reader) (Config, error) {
	c := DefaultConfig()
	text, err := typed.ReadAll(r, maxConfigBytes)
	if err != nil {
		return c, err
	}
	// Text pasted from a web page has no-break spaces, and no setting's value holds one.
	text = bytes.ReplaceAll(text, []byte("\u00A0"), []byte(" "))
	if len(bytes.TrimSpace(text)) == 0 {
		return c, errors.New("the file is empty; name a setting in it, or use no config for the defaults")
	}
	known := settingsOf(reflect.TypeFor[Config](), nil)
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&c)
	for _, vector := range []*[]string{&c.Default.Vector, &c.Reference.Vector} {
		*vector = append([]string(nil), *vector...) // an empty list reads back as the default's nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return c, fmt.Errorf("line %d: %s", line, explainUnknown(unknown.Errors[0].Key(), known))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return c, fmt.Errorf("line %d: %s%s", line, explain(bad), typingHint(text, line))
	}
	if err != nil {
		return c, err
	}
	var tables map[string]any
	if err := toml.Unmarshal(text, &tables); err != nil {
		return c, err
	}
	return c, checkLenient(tables, nil, known)
}

// A configKey is a setting, or a table of them.
type configKey struct {
	table []string
	name  string
	kind  reflect.Type
}

func (k configKey) isTable() bool { return k.kind.Kind() == reflect.Struct }

func (k configKey) in(table []string) bool {
	return slices.EqualFunc(k.table, table, strings.EqualFold)
}

// String writes the key as a file would hold it.
func (k configKey) String() string {
	switch {
	case k.isTable():
		return "the table [" + strings.Join(append(slices.Clip(k.table), k.name), ".") + "]"
	case len(k.table) == 0:
		return k.name + " above the first table"
	}
	return k.name + " in [" + strings.Join(k.table, ".") + "]"
}

// settingsOf lists the keys that decode into the struct t.
func settingsOf(t reflect.Type, table []string) (keys []configKey) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct {
			keys = append(keys, settingsOf(field.Type, table)...)
		} else if name != "-" && field.IsExported() {
			key := configKey{table, cmp.Or(name, field.Name), field.Type}
			if keys = append(keys, key); key.isTable() {
				keys = append(keys, settingsOf(field.Type, append(slices.Clip(table), key.name))...)
			}
		}
	}
	return keys
}

// checkLenient finds what the decoder passes in silence: it matches keys in any case, so that one may override
// another, and it cuts a list to fit an array, or fills the rest from the default.
func checkLenient(values map[string]any, table []string, known []configKey) error {
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		prefix := ""
		if len(table) > 0 {
			prefix = "[" + strings.Join(table, ".") + "] "
		}
		if other, twice := seen[strings.ToLower(name)]; twice {
			return fmt.Errorf("%s%s and %s are the same setting; keep one", prefix, other, name)
		}
		seen[strings.ToLower(name)] = name
		switch value := values[name].(type) {
		case map[string]any:
			if err := checkLenient(value, append(slices.Clip(table), name), known); err != nil {
				return err
			}
		case []any:
			for _, k := range known {
				if k.in(table) && strings.EqualFold(k.name, name) && k.kind.Kind() == reflect.Array && k.kind.Len() != len(value) {
					return fmt.Errorf("%s%s has %d numbers, want %d", prefix, k.name, len(value), k.kind.Len())
				}
			}
		}
	}
	return nil
}

func (c Config) write(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return toml.NewEncoder(w).Encode(c) })
}

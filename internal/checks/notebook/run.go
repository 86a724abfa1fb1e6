package notebook

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// The program writes endOfCell to both its streams after each cell. Before that, on standard output, may come
// startOfValue and the JSON of the cell's value by MIME type.
const (
	endOfCell    = "\x00end of cell\x00"
	startOfValue = "\x00value\x00"
)

// displaySource is the program's second file. As in gophernotes, one value with display methods, among any number
// of nils, is shown through all of them; nils alone show nothing; and anything else is printed.
var displaySource = fmt.Sprintf(`package main

import (
	"encoding/json"
	"fmt"
	"os"
)

func notebookEndCell() {
	os.Stdout.WriteString(%[1]q)
	os.Stderr.WriteString(%[1]q)
}

func notebookDisplay(values ...any) {
	var present []any
	for _, v := range values {
		if v != nil {
			present = append(present, v)
		}
	}
	if len(present) == 0 {
		return
	}
	data := map[string]any{}
	if len(present) == 1 {
		if v, ok := present[0].(interface{ HTML() string }); ok {
			data["text/html"] = v.HTML()
		}
		if v, ok := present[0].(interface{ Markdown() string }); ok {
			data["text/markdown"] = v.Markdown()
		}
		if v, ok := present[0].(interface{ SVG() string }); ok {
			data["image/svg+xml"] = v.SVG()
		}
		if v, ok := present[0].(interface{ PNG() []byte }); ok {
			data["image/png"] = v.PNG()
		}
	}
	if len(data) == 0 {
		data["text/plain"] = fmt.Sprint(values...)
	}
	os.Stdout.WriteString(%[2]q)
	json.NewEncoder(os.Stdout).Encode(data)
}
`, endOfCell, startOfValue)

// Run runs the code cells from the top, in an empty folder, and replaces their outputs. Imports are resolved in the
// module of the working directory, but the program lies outside it and so cannot import its internal packages.
func (n *Notebook) Run(ctx context.Context) error {
	cells := n.Code()
	source, err := assemble(ctx, cells)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "notebook")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	executable, err := build(ctx, dir, source)
	if err != nil {
		return err
	}

	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, executable)
	command.Dir, command.Stdout, command.Stderr = filepath.Join(dir, "work"), &stdout, &stderr
	if err := os.Mkdir(command.Dir, 0o700); err != nil {
		return err
	}
	err = command.Run()
	outs, errs := strings.Split(stdout.String(), endOfCell), strings.Split(stderr.String(), endOfCell)
	if err != nil {
		return fmt.Errorf("cell-%d: %w\n%s", len(errs), err, errs[len(errs)-1])
	} else if len(outs) != len(cells)+1 || len(errs) != len(outs) {
		return fmt.Errorf("cell-%d ended the program", len(errs))
	}
	for i, cell := range cells {
		if err := cell.record(i+1, outs[i], errs[i]); err != nil {
			return fmt.Errorf("cell-%d: %w", i+1, err)
		}
	}
	return nil
}

func build(ctx context.Context, dir, source string) (executable string, err error) {
	executable = filepath.Join(dir, "cells.exe")
	args := []string{"build", "-ldflags=-s", "-o", executable} // without debug information it links much sooner
	for _, file := range [][2]string{{"cells.go", source}, {"display.go", displaySource}} {
		path := filepath.Join(dir, file[0])
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			return "", err
		}
		args = append(args, path)
	}
	_, err = goCommand(ctx, args...)
	return executable, err
}

// record sets the cell's outputs from what the program wrote while it ran the cell.
func (c *Cell) record(count int, stdout, stderr string) error {
	c.Count, c.Outputs = json.RawMessage(strconv.Itoa(count)), []Output{}
	printed, value, hasValue := strings.Cut(stdout, startOfValue)
	for _, stream := range [][2]string{{"stdout", printed}, {"stderr", stderr}} {
		if stream[1] != "" {
			c.Outputs = append(c.Outputs, Output{Type: "stream", Name: stream[0], Text: Text(stream[1])})
		}
	}
	if hasValue {
		result := Output{Type: "execute_result", Count: count, Metadata: map[string]any{}}
		if err := json.Unmarshal([]byte(value), &result.Data); err != nil {
			return err
		}
		c.Outputs = append(c.Outputs, result)
	}
	return nil
}

func goCommand(ctx context.Context, args ...string) (stdout string, _ error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, "go", args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(out), nil
}

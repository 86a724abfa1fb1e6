package notebook

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/clew/clew/internal/files/atomicfile"
)

// A Notebook is an .ipynb file of format 4. Here and below, fields are in the order that Jupyter writes them.
type Notebook struct {
	Cells       []*Cell        `json:"cells"`
	Metadata    map[string]any `json:"metadata"`
	Format      int            `json:"nbformat"`
	FormatMinor int            `json:"nbformat_minor"`
}

// A Cell holds code or prose.
type Cell struct {
	Attachments json.RawMessage `json:"attachments,omitempty"`
	Type        string          `json:"cell_type"`
	Count       json.RawMessage `json:"execution_count,omitempty"` // absent from prose, and null before a run
	ID          string          `json:"id,omitempty"`
	Metadata    map[string]any  `json:"metadata"`
	Outputs     []Output        `json:"outputs,omitzero"`
	Source      Text            `json:"source"`
}

// An Output is what a cell printed to a stream, or the value of its last expression.
type Output struct {
	Data     map[string]Text `json:"data,omitzero"` // by MIME type; PNG is in base64
	Count    int             `json:"execution_count,omitzero"`
	Metadata map[string]any  `json:"metadata,omitzero"`
	Name     string          `json:"name,omitzero"` // of the stream
	Type     string          `json:"output_type"`
	Text     Text            `json:"text,omitzero"`
}

// Text is a string that a file may hold as a list of lines.
type Text string

// MarshalJSON returns a list of lines, or a string if there is only one.
func (t Text) MarshalJSON() ([]byte, error) {
	var value any = string(t)
	if strings.Contains(string(t), "\n") {
		value = slices.Collect(strings.Lines(string(t)))
	}
	var encoded strings.Builder
	err := newEncoder(&encoded).Encode(value)
	return []byte(encoded.String()), err
}

// UnmarshalJSON accepts a string or a list of strings.
func (t *Text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = Text(strings.Join(lines, ""))
	return nil
}

func newEncoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", " ")
	return e
}

// Read reads the notebook at path.
func Read(path string) (*Notebook, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	n := &Notebook{}
	if err := json.Unmarshal(data, n); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if n.Format != 4 || slices.Contains(n.Cells, nil) {
		return nil, fmt.Errorf("read %s: it is not a notebook of format 4", path)
	}
	return n, nil
}

// Write writes the notebook to path.
func (n *Notebook) Write(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return newEncoder(w).Encode(n) })
}

// Code returns the code cells. Messages number them from 1, as Jupyter does after a run from the top.
func (n *Notebook) Code() []*Cell {
	return slices.DeleteFunc(slices.Clone(n.Cells), func(c *Cell) bool { return c.Type != "code" })
}

// Repeatable returns the part of a cell's outputs that every run must give: each one's kind, and its text.
// The content is left out for a PNG, whose pixels depend on rounding, and for a cell with the tag "varies".
func (c *Cell) Repeatable() []map[string]Text {
	tags, _ := c.Metadata["tags"].([]any)
	varies := slices.Contains(tags, "varies")
	var outputs []map[string]Text
	for _, o := range c.Outputs {
		parts := map[string]Text{strings.TrimSpace(o.Type + " " + o.Name): o.Text}
		for kind, content := range o.Data {
			parts[kind] = content
		}
		for kind := range parts {
			if varies || kind == "image/png" {
				parts[kind] = ""
			}
		}
		outputs = append(outputs, parts)
	}
	return outputs
}

package agent

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/safetensors"
)

// PolicyFile is the name of the policy in a run folder.
const PolicyFile = "policy.safetensors"

// formatVersion goes up when a reader of the previous version would misread a new file.
// Version 2 adds the geometry's vector. A policy with none is written as version 1, which any release reads.
const formatVersion = 2

// sections are the parts of the metadata that hold JSON.
func (p *Policy) sections() map[string]any {
	return map[string]any{"geometry": &p.Geometry, "scaling": &p.Scaling, "preparation": &p.Preparation, "scope": &p.Scope}
}

// Write stores the policy as a safetensors file, with weights in PyTorch's layouts.
func (p *Policy) Write(path string) error {
	if err := p.Validate(); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	metadata := map[string]string{"format_version": "1", "network": p.Network.Name()}
	if len(p.Geometry.Vector) > 0 {
		metadata["format_version"] = strconv.Itoa(formatVersion)
	}
	for key, section := range p.sections() {
		text, err := json.Marshal(section)
		if err != nil {
			return fmt.Errorf("write %s: %s: %w", path, key, err)
		}
		metadata[key] = string(text)
	}
	var tensors []safetensors.Tensor
	for _, w := range p.Network.parameters {
		tensors = append(tensors, safetensors.Tensor{Name: w.name, Shape: w.shape, Data: w.data})
	}
	return atomicfile.Write(path, func(w io.Writer) error { return safetensors.Write(w, tensors, metadata) })
}

//go:embed builtin/policy.safetensors
var builtIn []byte

// BuiltIn returns the policy that comes with Clew. It was trained on phantoms and simulated bowel alone, for tubes of 2 to 7
// voxels in radius, and reads the mask if the case has one.
func BuiltIn() (*Policy, error) { return decodePolicy(safetensors.Read(builtIn)) }

// ReadPolicy reads a policy file, or the one in a run folder.
func ReadPolicy(path string) (*Policy, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, PolicyFile)
	}
	p, err := decodePolicy(safetensors.ReadFile(path))
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", path, err)
	}
	return p, nil
}

// decodePolicy takes what package safetensors returns.
func decodePolicy(tensors []safetensors.Tensor, metadata map[string]string, err error) (*Policy, error) {
	if err != nil {
		return nil, err
	}
	switch version, err := strconv.Atoi(metadata["format_version"]); {
	case err != nil || version < 1:
		return nil, errors.New("it is not a Clew policy: its metadata has no format_version")
	case version > formatVersion:
		return nil, fmt.Errorf("it has format version %d, and this Clew reads up to %d: upgrade Clew", version, formatVersion)
	}

	p := new(Policy)
	for key, section := range p.sections() {
		if err := json.Unmarshal([]byte(metadata[key]), section); err != nil {
			return nil, fmt.Errorf("the metadata %q is missing or damaged: %w", key, err)
		}
	}
	if err := p.Geometry.Validate(); err != nil {
		return nil, err
	}
	if p.Network, err = layOut(metadata["network"], p.Geometry); err != nil {
		return nil, err
	}
	for _, w := range p.Network.parameters {
		i := slices.IndexFunc(tensors, func(t safetensors.Tensor) bool { return t.Name == w.name })
		if i < 0 {
			return nil, fmt.Errorf("the tensor %s is missing", w.name)
		}
		if !slices.Equal(tensors[i].Shape, w.shape) {
			return nil, fmt.Errorf("the tensor %s has shape %v, want %v", w.name, tensors[i].Shape, w.shape)
		}
		w.data = tensors[i].Data
		tensors = slices.Delete(tensors, i, i+1)
	}
	if len(tensors) > 0 {
		return nil, fmt.Errorf("the tensor %s is no part of the network %q", tensors[0].Name, p.Network.Name())
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return p, nil
}

// Command nvcc compiles each NAME.cu in the current folder, or those named, to ptx/NAME.ptx. It fails if ptxas
// reports a spill for sm_80 or sm_90, and lists what each kernel uses in ptx/registers.md.
// Packages run it with go generate -tags gpu.
//
// $CLEW_NVCC_HOME is the folder that holds bin/nvcc and bin/ptxas.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

// release is the only nvcc that gives the committed bytes.
const release = "release 12.9,"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "nvcc:", err)
		os.Exit(1)
	}
}

func tool(name string, args ...string) ([]byte, error) {
	out, err := exec.Command(filepath.Join(os.Getenv("CLEW_NVCC_HOME"), "bin", name), args...).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, out)
	}
	return out, nil
}

func run(files []string) error {
	home := os.Getenv("CLEW_NVCC_HOME")
	if home == "" {
		return errors.New("CLEW_NVCC_HOME is not set: run 'make ptx', which installs the compiler")
	}
	if version, err := tool("nvcc", "--version"); err != nil || !bytes.Contains(version, []byte(release)) {
		return errors.Join(fmt.Errorf("%s does not hold nvcc %s", home, strings.TrimSuffix(release, ",")), err)
	}
	if err := compile(files); err != nil {
		return err
	}
	return writeTable()
}

func compile(sources []string) error {
	if len(sources) == 0 {
		sources, _ = filepath.Glob("*.cu")
	}
	if err := os.MkdirAll("ptx", 0o777); err != nil {
		return err
	}
	for _, source := range sources {
		ptx := filepath.Join("ptx", strings.TrimSuffix(source, ".cu")+".ptx")
		// With no contraction, a kernel rounds as its CPU twin does; those that want a fused multiply-add ask for it.
		args := []string{"-ptx", "-arch=compute_80", "-std=c++17", "--fmad=false", "-Werror=all-warnings", source, "-o", ptx}
		if text, _ := os.ReadFile(source); !bytes.Contains(text, []byte("__global__")) && bytes.Contains(text, []byte(`extern "C" __device__`)) {
			args = append(args, "--keep-device-functions") // a library, whose functions no kernel of its own calls
		}
		if _, err := tool("nvcc", args...); err != nil {
			return err
		}
		if err := lowerVersion(ptx); err != nil {
			return err
		}
		for _, arch := range []string{"sm_80", "sm_90"} {
			if _, err := tool("ptxas", "-arch="+arch, "--warn-on-spills", "-Werror", ptx, "-o", os.DevNull); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	versionLine = regexp.MustCompile(`(?m)^\.version .*$`)
	// This only tells ptxas that part of a load is not needed, and takes version 8.3.
	unusedBytesHint = regexp.MustCompile(`(?m)^\s*\.pragma "used_bytes_mask \d+";\n`)
)

// lowerVersion replaces the version that nvcc writes, which is always its own. ptxas then refuses anything newer in the code.
func lowerVersion(ptx string) error {
	text, err := os.ReadFile(ptx)
	if err != nil {
		return err
	}
	return os.WriteFile(ptx, versionLine.ReplaceAll(unusedBytesHint.ReplaceAll(text, nil), []byte(".version "+cudadriver.PTXVersion)), 0o666)
}

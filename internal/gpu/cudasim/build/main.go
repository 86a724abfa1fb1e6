// Command build compiles the CUDA simulator to DIR/libcuda.so.1, with $CXX or else g++. It keeps its objects in
// DIR/objects and compiles only what has changed.
//
//	go run ./internal/gpu/cudasim/build -include CUDA_INCLUDE_DIR -out DIR
package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/cpu"
)

const library = "libcuda.so.1"

func main() {
	include := flag.String("include", "", "the folder that holds cuda.h")
	out := flag.String("out", "", "the folder in which to leave "+library)
	flag.Parse()
	if err := build(*include, *out); err != nil {
		fmt.Fprintln(os.Stderr, "cudasim:", err)
		os.Exit(1)
	}
}

func build(include, out string) error {
	if include == "" || out == "" {
		return errors.New("both -include and -out are needed")
	}
	header, err := os.ReadFile(filepath.Join(include, "cuda.h"))
	if err != nil {
		return fmt.Errorf("-include must name the folder of CUDA's headers: %w", err)
	}
	files, err := sources(header)
	if err != nil {
		return err
	}
	if out, err = filepath.Abs(out); err != nil {
		return err
	}
	objects := objectNames(files)
	stamp := digest(slices.Sorted(maps.Values(objects))...)
	if built, _ := os.ReadFile(filepath.Join(out, "objects", "stamp")); string(built) == stamp && exists(filepath.Join(out, library)) {
		return nil
	}

	// Everything is made in a scratch folder and renamed into place, so that running programs are undisturbed.
	if err := os.MkdirAll(filepath.Join(out, "objects"), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(out, "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := unpack(files, scratch); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	link := []string{"-shared", "-Wl,-soname," + library, "-Wl,--version-script=exports.map", "-Wl,-Bsymbolic"}
	for _, source := range slices.Sorted(maps.Keys(objects)) {
		object := filepath.Join(out, "objects", objects[source])
		link = append(link, object)
		if !exists(object) {
			group.Go(func() error { return compile(scratch, object, append(flags(source), "-c", source)) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := compile(scratch, filepath.Join(out, library), append(link, "-pthread")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "objects", "stamp"), []byte(stamp), 0o666)
}

func compiler() string { return cmp.Or(os.Getenv("CXX"), "g++") }

func flags(source string) []string {
	// PTX integers wrap, its registers have no fixed type, and it fuses only where it says fma.
	list := []string{"-std=c++20", "-I.", "-fPIC", "-fno-semantic-interposition", "-Wall", "-fwrapv",
		"-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"}
	if !strings.HasPrefix(source, "isa/") && !strings.HasPrefix(source, "machine/") {
		return append(list, "-O1") // not where the time goes, and quicker to compile
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		list = append(list, "-mavx2", "-mfma")
	}
	return append(list, "-O2", "-ftree-vectorize")
}

// objectNames names the object of each C++ file after all that goes into it.
func objectNames(files map[string]string) map[string]string {
	common := []string{compiler()}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if filepath.Ext(name) != ".cpp" {
			common = append(common, name, files[name])
		}
	}
	headers := digest(common...)
	objects := map[string]string{}
	for name, text := range files {
		if filepath.Ext(name) == ".cpp" {
			objects[name] = digest(append(flags(name), headers, text)...) + ".o"
		}
	}
	return objects
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func unpack(files map[string]string, dir string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// compile runs the compiler in the scratch folder, and moves its output to target.
func compile(scratch, target string, args []string) error {
	output := filepath.Join(scratch, filepath.Base(target))
	cmd := exec.Command(compiler(), append(args, "-o", output)...)
	cmd.Dir, cmd.Stderr = scratch, os.Stderr
	if err := cmd.Run(); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("install g++ 12 or later, or set CXX: %w", err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return os.Rename(output, target)
}

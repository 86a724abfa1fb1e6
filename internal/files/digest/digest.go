// Package digest tells whether inputs are the same as they were, without keeping them.
package digest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/clew/clew/internal/files/inputfile"
)

// Files returns a short text that stands for the contents of the files, in order.
func Files(paths ...string) (string, error) {
	var digests []string
	for _, path := range paths {
		f, err := inputfile.Open(path)
		if err != nil {
			return "", fmt.Errorf("read %s: %w", path, err)
		}
		digest, err := Read(f)
		f.Close()
		if err != nil {
			return "", err
		}
		digests = append(digests, digest)
	}
	return Of(digests...), nil
}

// Of returns a short text that stands for the parts.
func Of(parts ...string) string {
	digest, _ := Read(strings.NewReader(fmt.Sprintf("%q", parts)))
	return digest
}

// Read returns a short text that stands for all that r holds.
func Read(r io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, r)
	return fmt.Sprintf("%.16x", sum.Sum(nil)), err
}

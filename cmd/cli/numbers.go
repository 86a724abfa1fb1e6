package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// A positionValue is an optional position: X,Y,Z, or a file of one point.
type positionValue struct {
	text string
	at   *volume.World // nil for a file
}

func (f *positionValue) Type() string   { return "X,Y,Z|FILE" }
func (f *positionValue) String() string { return f.text }

func (f *positionValue) Set(s string) error {
	var at volume.World
	switch {
	case parseNumbers(at[:], s):
		*f = positionValue{s, &at}
	case pathfile.CanRead(s) || output.Exists(s):
		*f = positionValue{text: s}
	default:
		return errors.New("want three numbers, X,Y,Z, in RAS millimetres, or a file of one point")
	}
	return nil
}

// read returns nil if the flag was not given.
func (f *positionValue) read(cmd *cobra.Command, flag string) (*volume.World, error) {
	if f.at != nil || f.text == "" {
		return f.at, nil
	}
	at, err := pathfile.ReadPoint(f.text, pathWarnings(cmd))
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return &at, nil
}

// A windowValue is a range of intensities, LOW,HIGH, or zero.
type windowValue struct{ window *[2]float64 }

func (f windowValue) Type() string { return "LOW,HIGH" }

func (f windowValue) String() string {
	if *f.window == [2]float64{} {
		return ""
	}
	return fmt.Sprintf("%v,%v", f.window[0], f.window[1])
}

func (f windowValue) Set(s string) error {
	if !parseNumbers(f.window[:], s) || f.window[0] >= f.window[1] {
		return errors.New("want two rising numbers, LOW,HIGH, in the scan's own units")
	}
	return nil
}

// parseNumbers reports whether s is as many finite numbers as dst takes, with commas between.
func parseNumbers(dst []float64, s string) bool {
	fields := strings.Split(s, ",")
	if len(fields) != len(dst) {
		return false
	}
	for i, field := range fields {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
		dst[i] = v
	}
	return true
}

// formatRAS gives a position as --start and --end take it.
func formatRAS(w volume.World) string { return fmt.Sprintf("%.1f,%.1f,%.1f", w[0], w[1], w[2]) }

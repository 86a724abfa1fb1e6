package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/clew/clew/volume"
)

// A positionValue is an optional position, X,Y,Z.
type positionValue struct{ at **volume.World }

func (f positionValue) Type() string { return "X,Y,Z" }

func (f positionValue) String() string {
	if *f.at == nil {
		return ""
	}
	return formatRAS(**f.at)
}

func (f positionValue) Set(s string) error {
	var at volume.World
	malformed := errors.New("want three numbers, X,Y,Z, in RAS millimetres")
	fields := strings.Split(s, ",")
	if len(fields) != len(at) {
		return malformed
	}
	for i, field := range fields {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return malformed
		}
		at[i] = v
	}
	*f.at = &at
	return nil
}

// formatRAS gives a position as --start and --end take it.
func formatRAS(w volume.World) string { return fmt.Sprintf("%.1f,%.1f,%.1f", w[0], w[1], w[2]) }

package fodf

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clew/clew/internal/files/typed"
	"github.com/clew/clew/volume"
)

// A Gradient is the weighting of one volume of a diffusion series.
type Gradient struct {
	B     float64    // in s/mm²
	Along [3]float64 // of any length
}

// unweightedB is the greatest b-value that counts as 0, as in DIPY.
const unweightedB = 50

// ReadGradients reads FSL's two files. The vectors may be three rows or three columns.
func ReadGradients(bvals, bvecs string) ([]Gradient, error) {
	values, err := readNumbers(bvals)
	if err != nil {
		return nil, err
	}
	vectors, err := readNumbers(bvecs)
	if err != nil {
		return nil, err
	}
	if len(values) > 1 && len(values[0]) > 1 {
		return nil, fmt.Errorf("%s has several rows and columns, but b-values are one row or one column", bvals)
	}
	all := slices.Concat(values...)
	gradients, inRows := make([]Gradient, len(all)), len(vectors) == 3 && len(vectors[0]) == len(all)
	if !inRows && (len(vectors) != len(all) || len(vectors[0]) != 3) {
		return nil, fmt.Errorf("%s has %d rows of %d numbers, but the %d b-values need 3 rows of that many, or that many of 3", bvecs, len(vectors), len(vectors[0]), len(all))
	}
	for i, b := range all {
		if gradients[i].B = b; inRows {
			gradients[i].Along = [3]float64{vectors[0][i], vectors[1][i], vectors[2][i]}
		} else {
			gradients[i].Along = [3]float64(vectors[i])
		}
	}
	return gradients, nil
}

// gradientsIn returns those in the header of an MRtrix image, which are in WorldFrame.
func gradientsIn(dwi *volume.Volume) (gradients []Gradient, err error) {
	rows, err := parseNumbers(dwi.Header["dw_scheme"])
	if err != nil || len(rows[0]) < 4 {
		return nil, errors.New("its header has no table of gradients: give its b-values and b-vectors")
	}
	for _, row := range rows {
		gradients = append(gradients, Gradient{row[3], [3]float64(row)})
	}
	return gradients, nil
}

func readNumbers(file string) ([][]float64, error) {
	const mostBytes = 1 << 20
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := typed.ReadAll(f, mostBytes)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	rows, err := parseNumbers(string(text))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	return rows, nil
}

// parseNumbers returns at least one row, and all are of one length.
func parseNumbers(text string) (rows [][]float64, err error) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		var row []float64
		for field := range strings.FieldsFuncSeq(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }) {
			x, err := strconv.ParseFloat(strings.Trim(field, `"`), 64)
			if err != nil {
				return nil, fmt.Errorf("row %d holds %.40q, which is no number", len(rows)+1, field)
			}
			row = append(row, x)
		}
		if row != nil && len(rows) > 0 && len(row) != len(rows[0]) {
			return nil, fmt.Errorf("row %d has %d numbers and the first %d; a comma separates numbers, and a decimal mark is a point", len(rows)+1, len(row), len(rows[0]))
		} else if row != nil {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return nil, errors.New("it holds no numbers")
	}
	return rows, nil
}

// shellOf returns the volumes that are unweighted, and the others with their unit vectors. Those must be of one shell.
func shellOf(gradients []Gradient) (unweighted, weighted []int, directions [][3]float64, err error) {
	least, most := math.Inf(1), 0.0
	for i, g := range gradients {
		v := g.Along
		length := math.Sqrt(float64(v[0]*v[0]) + float64(v[1]*v[1]) + float64(v[2]*v[2]))
		switch {
		case g.B >= 0 && g.B <= unweightedB:
			unweighted = append(unweighted, i)
		case !(g.B > 0 && length > 0.1) || math.IsInf(g.B+length, 0):
			return nil, nil, nil, fmt.Errorf("volume %d has the b-value %g and the vector %g", i+1, g.B, v)
		default:
			weighted, directions = append(weighted, i), append(directions, [3]float64{v[0] / length, v[1] / length, v[2] / length})
			least, most = min(least, g.B), max(most, g.B)
		}
	}
	switch {
	case len(weighted) == 0:
		err = fmt.Errorf("no b-value is over %d; they must be in s/mm²", unweightedB)
	case len(unweighted) == 0:
		err = fmt.Errorf("no b-value is %d or less, and an unweighted volume is needed", unweightedB)
	case most-least > max(100, 0.1*most):
		err = fmt.Errorf("its b-values run from %g to %g, and the models take one shell: keep one with the unweighted volumes, as dwiextract does", least, most)
	}
	return unweighted, weighted, directions, err
}

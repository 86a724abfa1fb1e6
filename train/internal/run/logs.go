package run

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/train/internal/tfevents"
)

// A Column is one number of a row, with its name in metrics.csv and its tag, if any, in TensorBoard. The first is the steps.
type Column[Row any] struct {
	Name, Tag string
	Value     func(r *Row) float64
}

// Logs are metrics.csv and the TensorBoard events, which each get a row as an iteration ends.
type Logs[Row any] struct {
	columns       []Column[Row]
	table, events *os.File
	// Whole is false if, when they were opened, they lacked some of the rows before the checkpoint.
	Whole bool

	// These are kept so that a row allocates nothing.
	row     Row
	buffer  []byte
	scalars []tfevents.Scalar
}

// OpenLogs cuts the logs back to a step, since a killed run logs past its last checkpoint, perhaps to mid-row.
func OpenLogs[Row any](f Folder, columns []Column[Row], steps, rows int) (*Logs[Row], error) {
	l := &Logs[Row]{columns: columns}
	tableRows, err := l.openTable(f.Path(Metrics), steps)
	if err != nil {
		return nil, err
	}
	eventRows, err := l.openEvents(f.Path(Events), steps)
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	l.Whole = tableRows == rows && eventRows == rows
	return l, nil
}

// openTable copies rows by the names of their columns, of which an earlier release may have written fewer.
func (l *Logs[Row]) openTable(path string, steps int) (rows int, err error) {
	var names []string
	for _, c := range l.columns {
		names = append(names, c.Name)
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		table := csv.NewWriter(w)
		_ = table.Write(names) // Error reports it below
		err := ReadTable(path, names, steps, func(cells []string) {
			_ = table.Write(cells)
			rows++
		})
		table.Flush()
		return cmp.Or(err, table.Error())
	})
	if err == nil {
		l.table, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return rows, err
}

// ReadTable passes on the named cells of each row, up to the first that is damaged or beyond a step. The first
// name is that of the steps.
func ReadTable(path string, names []string, steps int, use func(cells []string)) error {
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	table := csv.NewReader(f)
	header, err := table.Read()
	for cells := make([]string, len(names)); err == nil; {
		var found []string
		if found, err = table.Read(); err != nil {
			break
		}
		for i, name := range names {
			if j := slices.Index(header, name); j >= 0 {
				cells[i] = found[j]
			}
		}
		if at, err := strconv.Atoi(cells[0]); err != nil || at > steps {
			return nil
		}
		use(cells)
	}
	if err == io.EOF || errors.As(err, new(*csv.ParseError)) {
		return nil
	}
	return err
}

func (l *Logs[Row]) openEvents(path string, steps int) (rows int, err error) {
	if l.events, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return 0, err
	}
	length, kept, err := tfevents.Through(l.events, steps)
	if err != nil {
		return 0, err
	}
	if err := l.events.Truncate(length); err != nil {
		return 0, err
	}
	if _, err = l.events.Seek(length, io.SeekStart); err == nil && length == 0 {
		_, err = l.events.Write(tfevents.AppendStart(nil, time.Now()))
	}
	return len(kept), err
}

// Append logs a row. NaN, as in a mean over no episodes, is an empty cell and no point on a chart.
func (l *Logs[Row]) Append(r Row) error {
	l.row, l.buffer, l.scalars = r, l.buffer[:0], l.scalars[:0]
	for _, c := range l.columns {
		x := c.Value(&l.row)
		if x == math.Trunc(x) {
			l.buffer = strconv.AppendFloat(l.buffer, x, 'f', 0, 64)
		} else if !math.IsNaN(x) {
			l.buffer = strconv.AppendFloat(l.buffer, x, 'g', 6, 64)
		}
		if l.buffer = append(l.buffer, ','); c.Tag != "" && !math.IsNaN(x) {
			l.scalars = append(l.scalars, tfevents.Scalar{Tag: c.Tag, Value: float32(x)})
		}
	}
	l.buffer[len(l.buffer)-1] = '\n'
	if _, err := l.table.Write(l.buffer); err != nil {
		return err
	}
	l.buffer = tfevents.AppendScalars(l.buffer[:0], time.Now(), int(l.columns[0].Value(&l.row)), l.scalars)
	_, err := l.events.Write(l.buffer)
	return err
}

// Sync puts the rows on the disk.
func (l *Logs[Row]) Sync() error { return cmp.Or(l.table.Sync(), l.events.Sync()) }

// Close closes both files.
func (l *Logs[Row]) Close() error {
	err := l.table.Close()
	if l.events != nil {
		err = errors.Join(err, l.events.Close())
	}
	return err
}

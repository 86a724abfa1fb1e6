package score

import (
	"encoding/xml"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tableText parses a table, and returns the text of its cells by row.
func tableText(t *testing.T, markup string) (rows [][]string) {
	var table struct {
		Sections []struct {
			Rows []struct {
				Cells []string `xml:",any"`
			} `xml:"tr"`
		} `xml:",any"`
	}
	require.NoError(t, xml.Unmarshal([]byte(markup), &table))
	for _, section := range table.Sections {
		for _, row := range section.Rows {
			rows = append(rows, row.Cells)
		}
	}
	return rows
}

func TestReportIsATableInWhichNamesStayText(t *testing.T) {
	const name = `<b>a</b> & "$x$"`
	assert.Equal(t, [][]string{
		{"", "reached goal", "success", "length, mm", "Dice", "inside", "tracked"},
		{name, "yes", "–", "10.0", "0.250", "1.000", "–"},
		{"b", "yes", "yes", "30.0", "0.750", "0.500", "0.900"},
		{"mean", "2 of 2", "1 of 1", "20.0", "0.500", "0.750", "0.900"},
	}, tableText(t, Report{
		"b":  {ReachedGoal: true, Success: true, LengthMM: 30, Dice: 0.75, InsideFraction: 0.5, TrackedFraction: new(0.9)},
		name: {ReachedGoal: true, LengthMM: 10, Dice: 0.25, InsideFraction: 1},
	}.HTML()))
}

func TestMetricsAreOneRowWithEveryField(t *testing.T) {
	rows := tableText(t, Metrics{
		TrackedFraction: new(0.1), MaxLengthMM: new(2.0), Precision: new(0.3), Recall: new(0.4), CurveDistanceMM: new(5.0),
	}.HTML())
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"", "no", "no", "0.0", "0.000", "0.000", "0.100", "2.0", "0.300", "0.400", "5.0"}, rows[1])
	assert.Len(t, displayColumns, reflect.TypeFor[Metrics]().NumField())
}

func TestZeroValuesAreTables(t *testing.T) {
	assert.Len(t, tableText(t, Metrics{}.HTML()), 2)
	assert.Len(t, tableText(t, Report(nil).HTML()), 1)
}

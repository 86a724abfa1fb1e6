package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// within runs a command line on two threads, in a process that may have so many addresses.
func within(t *testing.T, gigabytes float64, text string) outcome {
	self, err := os.Executable()
	require.NoError(t, err)
	script := fmt.Sprintf(`ulimit -v %.0f && GOMAXPROCS=2 exec "$0" -test.run='^TestAsClew$' -- "$@"`, gigabytes*1e9/1024)
	return startCommand(t, exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, self}, strings.Fields(text)...)...), 0).outcome()
}

func TestAJobTooLargeForUlimitIsRefusedWithWhatItNeeds(t *testing.T) {
	inWard(t)
	const tight = 1.8
	within(t, tight, "phantom --size 400 --count 1 --out cases").fails(t, exitError, "needs about", "ulimit -v")
	within(t, tight, "track --spacing 0.07 --out a.csv --ct a/ct.nii --start -10,-10,9").fails(t, exitError, "needs about", "ulimit -v")

	within(t, tight, "track --out a.csv"+looseFiles("a")).ok(t)

	const prepare = "prepare a --spacing 0.11 --wall edge --start -10,-10,3 --end -10,-10,46 --out cases"
	o := within(t, tight, prepare)
	o.fails(t, exitError, "no room for a case", "ulimit -v")
	assert.NoDirExists(t, "cases")
	needed, err := strconv.ParseFloat(regexp.MustCompile(`needs about ([\d.]+) GB`).FindStringSubmatch(o.stderr)[1], 64)
	require.NoError(t, err)
	assert.Less(t, needed, 1.5*tight)
	within(t, needed, prepare).ok(t)
}

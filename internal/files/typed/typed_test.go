package typed

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryEncodingGivesTheSameLines(t *testing.T) {
	for _, text := range []string{
		"a\n\né", "\uFEFFa\r\n\r\né", "a\r\ré",
		"\xFF\xFEa\x00\r\x00\n\x00\n\x00\xE9\x00", "\xFE\xFF\x00a\x00\n\x00\r\x00\xE9",
	} {
		lines := map[int]string{}
		require.NoError(t, Lines(iotest.OneByteReader(strings.NewReader(text)), func(number int, line string) error {
			lines[number] = line
			return nil
		}))
		assert.Equal(t, map[int]string{1: "a", 2: "", 3: "é"}, lines, "%q", text)
		all, err := ReadAll(strings.NewReader(text), 100)
		require.NoError(t, err)
		assert.Equal(t, "a\n\né", string(all))
	}
}

func TestWhatIsNotText(t *testing.T) {
	ignore := func(int, string) error { return nil }
	assert.ErrorIs(t, Lines(strings.NewReader("a\x00b\x00"), ignore), errNotText)
	assert.ErrorContains(t, Lines(strings.NewReader("\n"+strings.Repeat("a", maxLineBytes+1)), ignore), "line 2 is over the limit")
	_, err := ReadAll(strings.NewReader("a\x00b\x00"), 100)
	assert.ErrorIs(t, err, errNotText)
	_, err = ReadAll(strings.NewReader("abc"), 2)
	assert.ErrorContains(t, err, "over the limit of 2 bytes")
}

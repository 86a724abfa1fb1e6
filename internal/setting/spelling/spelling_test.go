package spelling

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{
		{"", ""}: 0, {"", "abc"}: 3, {"aorta", "aorta"}: 0, {"aorta", "aotra"}: 1, {"kitten", "sitting"}: 3, {"gamma", "gama"}: 1,
	} {
		assert.Equal(t, []int{want, want}, []int{Distance(pair[0], pair[1]), Distance(pair[1], pair[0])}, pair)
	}
}

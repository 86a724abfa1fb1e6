package kerneltest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/internal/isa"
)

// NeedAVX512 skips a test unless the AVX-512 kernels are in use. With CLEW_REQUIRE_AVX512=1 it fails instead.
func NeedAVX512(t testing.TB) {
	t.Helper()
	if !isa.AVX512 {
		require.Empty(t, os.Getenv("CLEW_REQUIRE_AVX512"), "the AVX-512 kernels are not in use")
		t.Skip("the AVX-512 kernels are not in use; make test-avx512 emulates them")
	}
}

// WithoutAVX512 returns what run gives with those kernels switched off. The switch is the whole process's, so no
// other test may be running.
func WithoutAVX512[T any](run func() T) T {
	defer func(was bool) { isa.AVX512 = was }(isa.AVX512)
	isa.AVX512 = false
	return run()
}

// RequireAsUnderAVX2 calls run under AVX2, and under AVX-512 with its loads split and not, and demands equal bits.
func RequireAsUnderAVX2(t testing.TB, name string, run func() []float32) {
	t.Helper()
	require.True(t, isa.AVX512, "the AVX-512 kernels are not in use")
	defer func(was bool) { isa.SplitLoads = was }(isa.SplitLoads)
	want := WithoutAVX512(run)
	for _, isa.SplitLoads = range []bool{false, true} {
		RequireSameBits(t, want, run(), name+" under AVX-512")
	}
}

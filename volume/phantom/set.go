package phantom

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/clew/clew/volume"
)

// Set yields count phantoms, named phantom-000 and so on, and stops after the first error. The seed picks the
// set: sets with different seeds are unrelated, and a longer set begins with the shorter one.
func Set(ctx context.Context, o Options, count int) iter.Seq2[*volume.Case, error] {
	return func(yield func(*volume.Case, error) bool) {
		// Counting up from the seed would make the sets of neighbouring seeds overlap.
		seeds := rand.NewPCG(o.Seed, 0)
		for i := range count {
			one := o
			one.Seed = seeds.Uint64()
			var c *volume.Case
			err := ctx.Err()
			if err == nil {
				c, err = Generate(one)
			}
			if err == nil {
				c.Name = fmt.Sprintf("phantom-%03d", i)
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
}

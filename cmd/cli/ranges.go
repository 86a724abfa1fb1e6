package cli

import "github.com/clew/clew/internal/setting"

// flagBetween returns a usage error, naming the flag, unless lo ≤ value ≤ hi.
func flagBetween[T setting.Number](flag string, value, lo, hi T) error {
	if err := setting.Between(flag, value, lo, hi); err != nil {
		return usageErrorf("%w", err)
	}
	return nil
}

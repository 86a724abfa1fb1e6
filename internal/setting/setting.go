package setting

import (
	"fmt"
	"math"
)

// A Number is the value of a setting.
type Number interface{ int | float64 }

// Between returns an error, naming the setting, unless lo ≤ value ≤ hi.
func Between[T Number](name string, value, lo, hi T) error {
	if !(lo <= value && value <= hi) {
		return fmt.Errorf("%s is %v: it must be from %v to %v", name, value, lo, hi)
	}
	return nil
}

// Positive returns an error, naming the setting, unless the value is above 0 as a finite float32.
func Positive(name string, value float64) error {
	if !(float32(value) > 0 && value <= math.MaxFloat32) {
		return fmt.Errorf("%s is %v: it must be a finite number above 0", name, value)
	}
	return nil
}

// NotNegative returns an error, naming the setting, unless the value is 0 or more as a finite float32.
func NotNegative(name string, value float64) error {
	if !(value >= 0 && value <= math.MaxFloat32) {
		return fmt.Errorf("%s is %v: it must be a finite number, 0 or more", name, value)
	}
	return nil
}

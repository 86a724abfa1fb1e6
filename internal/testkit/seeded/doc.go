// Package seeded runs property tests that draw the same cases every time.
package seeded

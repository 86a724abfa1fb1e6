// Package parallel shares work among the processors that Go may use.
package parallel

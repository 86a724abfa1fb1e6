// Package run is the run folder apart from what trains in it: its files and its lock, the logs, and the fingerprints by which a
// run knows its cases again.
package run

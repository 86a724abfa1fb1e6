// Package wallmap turns a scan into the two channels an agent sees. Phantoms and real scans both go through it.
package wallmap

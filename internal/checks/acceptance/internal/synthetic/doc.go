// Package synthetic makes CT scans with masks and true centrelines, for tests of what Clew does with no settings.
// It shares no code with the phantoms that the built-in policy was trained on.
package synthetic

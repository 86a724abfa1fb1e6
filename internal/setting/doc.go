// Package setting checks the ranges of settings, with one wording for all of them.
package setting

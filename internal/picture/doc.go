// Package picture draws the PNG files that a run leaves behind: a tracked path over its case, and learning curves.
//
// Everything is rendered in software with embedded fonts, so no display and no system font is needed.
package picture

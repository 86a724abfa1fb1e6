// Package prepare makes cases from scans and masks.
//
// With no options it repairs the mask, measures the tube and picks what tracking needs: a spacing that keeps the
// tube's walls and its thinnest part, an intensity window that holds the lumen, the wall map that best marks the mask's
// boundary, and two ends in the middle of the lumen. The small bowel runs from the duodenum to the colon, where their
// masks are to be had. The [Report] says what was picked.
//
// Each subject is prepared by itself, unless [Options.Together] asks for one preparation that a policy can be trained on.
package prepare

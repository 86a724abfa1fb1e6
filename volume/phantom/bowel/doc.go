// Package bowel simulates CT scans of the small bowel in Hounsfield units, each with a mask such as a network would give and
// the true centreline. They are for package prepare, as a user's scans are.
//
// A random curve is squeezed into an ellipsoid until its loops press against each other, and the wall that two of them share
// is flat. All else is drawn afresh for each scan:
//
//	radius        6 to 13 mm on the whole, with collapsed and dilated stretches, and oval sections
//	wall          0.6 to 2.2 mm, so that a shared one is 1.2 to 4.4; enhancing, or like the contents; with folds
//	contents      fluid, oral contrast that comes and goes, stool, and gas in bubbles or above a level
//	surroundings  fat, vessels, organs, and the tube's own course beyond its ends; or a scan that you give
//	scanner       pixels of 0.9 to 1.5 mm, slices of 0.6 to 5 mm, and correlated noise of 5 to 30 HU
//	mask          fused, too wide or too narrow, with leaks and gaps; in one scan of ten, the lumen alone
//
// It is no model of anatomy: the loops have no mesentery, and may be knotted.
package bowel

// Package acceptance has only tests. They prepare and track scans with no setting but the ends, and judge the paths by other
// programs' centrelines and by true ones.
//
// The tests on synthetic scans take a few of each kind, unless -scans says how many. This gives the manual's figures:
//
//	go test ./internal/checks/acceptance -v -timeout 1h -run 'Real|HardBowel|Another|Verdict|Fused' -scans 32
//	go test ./internal/checks/acceptance -v -timeout 2h -run SixMetres -scans 64
//	go test ./internal/checks/acceptance -v -run Cylinder -scans 5
//
// Under the tag noasm there are no tests.
//
// The real scans and the second generator's are not in the repository. The tests look for them in $CLEW_DATA.
//
// # Real tubes
//
// The reference is VMTK 1.5's centreline, and for the cord the Spinal Cord Toolbox's, which lies on whole voxels. The distance
// is the path's mean from it.
//
//	tube                 radius, mm  distance, radii  length, mm  the reference's
//	abdominal aorta      8.2         0.04             137         138
//	duodenum             6.6         0.15             153         150
//	rib                  2.8         0.14             86          88
//	chest aorta          12.6        0.11             331         337
//	dissected aorta      9.7         0.05             325         328
//	spinal cord, in MRI  3.5         0.08             54          55
//
// With no mask, this is the share of each reference that the path comes within a radius of. A star marks a path that goes on
// along its tube the other way, and has the reference in its stretch. In the chest aorta it keeps to the true lumen.
//
//	from the     abdominal aorta  duodenum  rib    chest aorta  dissected aorta  spinal cord
//	first point  1.00             0.05      0.92   0.799        0.96             1.00
//	last point   0.06*            0.05      0.03*  1.00         0.84             1.00
//
// # Real bowel
//
// The scan is a CT at 3 mm, and the ends are those of the longest geodesic in each mask's largest piece. The colon takes the
// geodesic, of 890 mm from either end, which cuts across the fused limbs of the splenic flexure and passes by the ascending
// colon. The small bowel takes the search, for 985 mm from either end, and is doubted at 11 places. At 0.8 and 1.2 times
// the default spacing it is 1,024 and 1,040 mm long.
//
// # Synthetic bowel
//
// These are CT scans of 1 × 1 × 2 mm with fused masks, folds, fluid, contrast and gas. Plain ones hold 1 m of bowel. Hard ones
// hold 2 m, with collapsed stretches, faint walls and gaps in the mask. A path errs where it is 1.5 mm outside the wall or
// skips 35 mm. It is whole if it follows 95% of the tube before that, and its length is within 10%. Neither built-in network was
// trained on package synthetic, nor on a second generator whose scans are external. Auto follows all of those whole, and is sure:
//
//	the second generator's  from the true centreline  short by
//	3 plain                 0.4 mm                    1%
//	3 hard                  0.6 mm                    0.2 to 0.9%
//
// The scans of 6 m are package bowel's, from seeds that the search's network was not trained on. In a round of correction,
// six points of the true centreline, 12 mm apart, are added at the first error. Over 16 scans, eight rounds at most take the mean
// share of the 10 wrong ones from 0.21 to 0.71.
//
// # Measures
//
// The tubes of known radius are straight, 2 to 16 mm in radius, and lie in seven directions. The figure is the worst section's.
// The fused bowel is the second generator's, whose radii are measured 0.55 mm too large on average, and are 1.0 to 1.5 mm off
// at the 95th percentile.
//
// # The verdict
//
// Each scan is tracked by auto, by one rollout of the policy, and by the geodesic, to get many wrong paths. There are 32 each
// of plain and hard bowel and of hard and varied phantoms, from seeds that nothing was tuned on. A right path is a whole one,
// or on a phantom a success.
package acceptance

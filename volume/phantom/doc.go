// Package phantom makes synthetic cases whose true centreline is known.
//
// A phantom is one smooth, self-avoiding tube, imaged like the small bowel in CT. Its wall map is filtered from the noisy
// image, as a real scan's is, and knows nothing of the truth. Processors with and without AVX2 round those two differently.
//
// A standard one is a cube of 1.5 mm voxels. Its radius is 3 to 4 voxels, and its length 300 to 600 times (size/64)², which from
// size 192 up is 4 to 8 m. Loops are at least 2 voxels apart, and from size 40 up over half of the tube lies within 3 of another
// loop. The lumen is 20 HU, the wall 100 and fat −90, with slow drift, blur of σ 0.6 voxels and noise of σ 20. It is windowed from −150
// to 250, and has the bright wall map.
//
// A hard one has a radius of 2 to 4.5 that varies along the tube; in half the cases a lumen of 170 HU in a wall of 70, with the dark
// wall map; a gas pocket and a hole in the wall about every 140 voxels; walls that fade to 30% of their contrast; and four organs of
// 20 to 130 HU for every 64³ voxels.
//
// Of varied ones a quarter are standard or fused, 45% hard, and 30% tubes of radius up to 7 with no clear wall, like a vessel or
// a colon. Most get random contrast and noise, a rough mask, and the window and wall map that package prepare picks.
package phantom

package prepare

import "github.com/clew/clew/volume"

// A Report says what was picked and what is doubtful.
type Report struct {
	volume.Preparation // shared by every case

	// WallScores holds, for each filter tried, the chance that it responds more at a random place on the mask's
	// boundary than at one in the lumen. 0.5 is no better than guessing.
	WallScores map[string]float64 `json:"wall_scores"`

	Cases    []CaseReport `json:"cases"`    // in the order of the subjects
	Warnings []string     `json:"warnings"` // each names its file, unless it concerns them all
}

// A CaseReport describes one prepared case.
type CaseReport struct {
	CT    string       `json:"ct"`
	Seg   string       `json:"seg"`
	Shape volume.Shape `json:"shape_zyx"`

	Pieces       int     `json:"pieces"`        // in the mask as given; one is kept
	KeptFraction float64 `json:"kept_fraction"` // that piece's share of the mask's volume
	RadiusMM     float64 `json:"radius_mm"`     // the median along the tube

	Start    volume.World `json:"start"`
	End      volume.World `json:"end"`
	LengthMM float64      `json:"length_mm"` // of the geodesic between them
	Peaks    int          `json:"peaks"`
}

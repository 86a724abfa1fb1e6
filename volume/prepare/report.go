package prepare

import "github.com/clew/clew/volume"

// A Report says what was picked and what is doubtful.
type Report struct {
	// Preparation and WallScores are the first case's. Under Options.Together they are every case's.
	volume.Preparation
	WallScores map[volume.WallFilter]float64 `json:"wall_scores"`

	Cases    []CaseReport `json:"cases"`    // in the order of the subjects, without those that failed
	Failures []Failure    `json:"failures"` // in that order too; see Options.KeepGoing
	Warnings []string     `json:"warnings"` // each names its file, unless it concerns them all
}

// A Failure says why a subject has no case.
type Failure struct {
	Subject string `json:"subject"` // its folder, or else its scan
	Error   string `json:"error"`   // the message
}

// A CaseReport describes one prepared case.
type CaseReport struct {
	CT    string       `json:"ct"`        // the scan's file
	Seg   string       `json:"seg"`       // the mask's file
	Shape volume.Shape `json:"shape_zyx"` // the case's

	volume.Preparation
	// WallScores holds, for each filter tried, the chance that it responds more at a random place on the mask's
	// boundary than at one in the lumen. 0.5 is no better than guessing. Subjects prepared together get their mean.
	WallScores map[volume.WallFilter]float64 `json:"wall_scores"`

	Repairs      []volume.Repair `json:"repairs"`       // as in the case
	Pieces       int             `json:"pieces"`        // in the mask once it is repaired; one is kept
	PiecesML     []float64       `json:"pieces_ml"`     // the volumes of the largest eight, largest first
	KeptPiece    string          `json:"kept_piece"`    // which, in words
	KeptML       float64         `json:"kept_ml"`       // its volume
	KeptFraction float64         `json:"kept_fraction"` // that piece's share of the mask's volume
	RadiusMM     float64         `json:"radius_mm"`     // the median along the tube

	// Start and End are the case's two ends.
	Start volume.World `json:"start"`
	End   volume.World `json:"end"`
	// StartFrom and EndFrom are each "given", "centerline", "duodenum", "colon", or "mask" for a tip of the mask.
	StartFrom string `json:"start_from"`
	EndFrom   string `json:"end_from"`

	CenterlineFile string  `json:"centerline,omitempty"`    // its file
	CenterlineMM   float64 `json:"centerline_mm,omitempty"` // its length from the start to the end

	LengthMM   float64 `json:"length_mm"`   // of the geodesic between the ends
	Peaks      int     `json:"peaks"`       // how many the case has
	LooksFused bool    `json:"looks_fused"` // as in volume.Case.LooksFused
}

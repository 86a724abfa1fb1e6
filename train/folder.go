package train

import (
	"bytes"
	"fmt"
	"os"

	"github.com/pelletier/go-toml/v2"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/train/internal/run"
)

// ConfigFile is the name of the settings in a run folder.
const ConfigFile = run.Config

// RunFiles returns the names of the files that a run may write in its folder.
func RunFiles() []string { return run.Files() }

// checkUnused returns an error if a new run would replace another's work, or the user's. Settings that are the run's own
// may be there already.
func (r *job) checkUnused() error {
	switch {
	case r.Has(agent.PolicyFile):
		return fmt.Errorf("%s already holds a trained policy: %s", r.Folder, run.Elsewhere)
	case r.Has(run.Checkpoint) || r.Has(run.Previous) || r.Has(run.Best):
		return fmt.Errorf("%s holds an unfinished run: go on with --resume, %s", r.Folder, run.Elsewhere)
	case r.Has(ConfigFile):
		text, readErr := os.ReadFile(r.Path(ConfigFile))
		if found, err := settingDifferences(string(text), r.identity.Config); readErr != nil || err != nil || len(found) > 0 {
			return fmt.Errorf("%s holds other settings than this run's: %s", r.Path(ConfigFile), run.Elsewhere)
		}
	}
	return r.CheckLogs(false)
}

// hasOwnConfig reports whether the folder's settings were typed or edited by the user, and so are to stay as they are.
func (r *job) hasOwnConfig() bool {
	text, err := os.ReadFile(r.Path(ConfigFile))
	if err != nil {
		return false
	}
	c, err := decodeConfig(bytes.NewReader(text))
	written, _ := toml.Marshal(c)
	return err != nil || !bytes.Equal(text, written)
}

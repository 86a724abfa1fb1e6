package train

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clew/clew/train/internal/run"

	"github.com/pelletier/go-toml/v2"

	"github.com/clew/clew/volume"
)

// An identity is what decides a run's results, and so must not change when it is resumed.
type identity struct {
	Config  string            `json:"config"`         // TOML
	Terms   []string          `json:"terms"`          // the names of Config.Terms
	Init    string            `json:"init,omitempty"` // tells Config.Init by its weights
	Cases   []run.Fingerprint `json:"cases"`
	HeldOut []run.Fingerprint `json:"held_out"`
}

func identify(c Config, cases, heldOut []*volume.Case) (identity, error) {
	text, err := toml.Marshal(c)
	id := identity{Config: string(text), Init: sumOfWeights(c.Init), Cases: run.Fingerprints(cases), HeldOut: run.Fingerprints(heldOut)}
	for _, term := range c.Terms {
		id.Terms = append(id.Terms, term.Name)
	}
	return id, err
}

// differences says how a run that is asked for differs from the one that was begun.
func (now identity) differences(was identity) ([]string, error) {
	found, err := settingDifferences(was.Config, now.Config)
	if !slices.Equal(was.Terms, now.Terms) {
		found = append(found, fmt.Sprintf("the added reward terms were %q, and are now %q", was.Terms, now.Terms))
	}
	if now.Init != "" && now.Init != was.Init { // to resume, it need not be named again
		found = append(found, "the run did not start from this policy")
	}
	return slices.Concat(found, run.Differences("case", was.Cases, now.Cases), run.Differences("held-out case", was.HeldOut, now.HeldOut)), err
}

func settingDifferences(wasText, nowText string) (found []string, err error) {
	was, err := settings(wasText)
	if err != nil {
		return nil, fmt.Errorf("the run's settings: %w", err)
	}
	now, err := settings(nowText)
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if before, ok := was[key]; ok && before != now[key] {
			found = append(found, fmt.Sprintf("%s was %s, and is now %s", key, before, now[key]))
		}
	}
	return found, err
}

// settings returns those of a config file that bear on the results, by names such as "[ppo] gamma".
func settings(text string) (map[string]string, error) {
	c, err := decodeConfig(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	if err := c.checkRanges(); err != nil {
		return nil, err
	}
	complete, err := toml.Marshal(c.resolved())
	if err != nil {
		return nil, err
	}
	var tree map[string]any
	if err := toml.Unmarshal(complete, &tree); err != nil {
		return nil, err
	}
	flat := map[string]string{}
	for name, value := range tree {
		if table, isTable := value.(map[string]any); !isTable {
			flat[name] = fmt.Sprint(value)
		} else if name == "ppo" || name == c.Rules {
			for key, value := range table {
				flat[fmt.Sprintf("[%s] %s", name, key)] = fmt.Sprint(value)
			}
		}
	}
	delete(flat, "checkpoint_every")
	return flat, nil
}

package env

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops/expr"
)

// Rules say where episodes start, what a move earns and what ends an episode.
// They are DefaultRules, ReferenceRules or TrackingRules.
type Rules interface {
	// Validate returns an error that names each setting that is out of range.
	Validate() error

	geometry() Geometry
	restarts() restarts
	teaching() teaching
	// starts lists where episodes of a case can begin besides its two ends.
	starts(k *tube, index int) []Start
	// timeLimit returns the most steps that an episode from s may take.
	timeLimit(k *tube, s Start) int
	// allows returns which lanes' moves are drawn into the path mask.
	allows(m *move) expr.X
	// judge is called once the move is drawn.
	judge(m *move) judgement
}

// ruleSets are the rules to train under, each with its own settings.
var ruleSets = []setting.Entry[func() Rules]{
	{Name: "default", Value: func() Rules { return new(Default()) }},
	{Name: "reference", Value: func() Rules { return new(Reference()) }},
}

// RuleSets returns the names of the rules to train under.
func RuleSets() (names []string) {
	for _, set := range ruleSets {
		names = append(names, set.Name)
	}
	return names
}

// RulesNamed returns a pointer to one of [RuleSets], with its usual settings.
func RulesNamed(name string) (Rules, error) {
	i := slices.Index(RuleSets(), name)
	if i < 0 {
		return nil, fmt.Errorf("rules is %q: use one of %s", name, strings.Join(RuleSets(), ", "))
	}
	return ruleSets[i].Value(), nil
}

// byValue returns a copy of rules that are given by a pointer, so that the caller cannot change them under an Env.
func byValue(rules Rules) Rules {
	if v := reflect.ValueOf(rules); v.Kind() == reflect.Pointer {
		if v.IsNil() {
			return nil
		}
		if copied, ok := v.Elem().Interface().(Rules); ok {
			return copied
		}
	}
	return rules
}

// restarts is how a rule set begins episodes.
type restarts struct {
	fromEnd float64 // the share that begin at an end
	tail    int     // the voxels of path drawn behind a start
	turned  float64 // the share seen through a random symmetry
	given   bool    // a given start may have a symmetry even if that share is 0
}

func (r restarts) hasSymmetries() bool { return r.turned > 0 || r.given }

// teaching is what a rule set takes from the cases.
type teaching struct {
	progress    Progress // empty if it takes no geodesics
	open        bool     // an episode has no goal
	hiddenMasks float64  // the share of the cases whose mask the observation leaves blank
}

// A judgement is what the rules make of a move.
type judgement struct {
	terms   []term
	endings []ending // the first that holds is the cause
}

type term struct {
	name  string
	value expr.X
}

type ending struct {
	cause Cause
	holds expr.X
}

// maxSteps bounds settings that count steps, which lanes hold as int32.
const maxSteps = 1 << 30

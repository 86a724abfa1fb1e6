package agent

import (
	"fmt"
	"strings"

	"github.com/clew/clew/internal/setting"
)

var networks = setting.NewRegistry(
	setting.Entry[Architecture]{Name: "small", Value: small}, setting.Entry[Architecture]{Name: "strided", Value: strided},
	setting.Entry[Architecture]{Name: "navigator", Value: navigator}, setting.Entry[Architecture]{Name: "gru", Value: gru},
	setting.Entry[Architecture]{Name: "deep", Value: deep},
)

// Register names an architecture for the tube environment, whose policy must be a [Beta] over three numbers. A program
// that reads its policy files must register it too.
func Register(name string, a Architecture) error {
	if a == nil || name == "auto" {
		return fmt.Errorf("register the network %q: it needs an architecture, and a name other than auto", name)
	}
	return networks.Add("network", name, a)
}

// Networks returns the names of the registered architectures, Clew's first.
func Networks() []string { return networks.Names() }

func architectureNamed(name string) (Architecture, error) {
	a, found := networks.Find(name)
	if !found {
		return nil, fmt.Errorf("there is no network %q: use one of %s, or a program that registers it", name, strings.Join(Networks(), ", "))
	}
	return a, nil
}

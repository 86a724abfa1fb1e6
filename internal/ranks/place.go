package ranks

import (
	"os"
	"strings"
)

// A Place says what a rank shares with others.
type Place struct {
	// OnHost numbers the HostRanks of one machine from 0.
	OnHost, HostRanks int
	// Sharing counts the ranks that the launcher has bound to the same processors as this one, itself included.
	Sharing int
}

// Place returns this rank's.
func (g *Group) Place() Place {
	if g == nil {
		return Place{HostRanks: 1, Sharing: 1}
	}
	return g.place
}

func (g *Group) findPlace() error {
	type location struct{ Host, Processors string }
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	locations, err := Gather(g, location{host, processors()})
	if err != nil {
		return err
	}
	g.place, err = Scatter(g, func(rank int) (p Place) {
		for other, s := range locations {
			if other == rank {
				p.OnHost = p.HostRanks
			}
			if s.Host == locations[rank].Host {
				p.HostRanks++
			}
			if s == locations[rank] {
				p.Sharing++
			}
		}
		return p
	})
	return err
}

// processors names those that this process may run on. Outside Linux nothing binds a process, and it is empty.
func processors() string {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "Cpus_allowed_list:")
	list, _, _ := strings.Cut(rest, "\n")
	return list
}

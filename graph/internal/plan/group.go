package plan

import (
	"cmp"
	"slices"
)

// maxGroupLaunches bounds the code of one CUDA kernel, which the driver has to compile.
const maxGroupLaunches = 256

// sharedOperations is the work, in functions of one element, for which a group of several rows is worth one more launch.
const sharedOperations = 1 << 15

// A Group is a run of small launches that a device does as one. No row of it touches what another row writes, so a
// thread of the CPU, or a block of a GPU, takes some rows through all the launches and waits for no other.
// A group of one row can hold any small launches, such as a sum over a batch.
type Group struct {
	First, End int // in Plan.Launches
	Rows       int
}

// Within reports whether there is a group, and all of it lies among launches first to end-1.
func (g *Group) Within(first, end int) bool { return g != nil && first <= g.First && g.End <= end }

// A pending launch is one that the grouper has to place.
type pending struct {
	*Launch
	rowShape
	small  bool       // it can be in a group
	after  []*pending // what must run before it
	placed bool
}

// groupLaunches reorders launches so that the small ones come together, and sets their groups. The others keep their
// order, and each runs as soon as it can. When one cannot, a group is made of what it waits for and all that can join that.
func groupLaunches(launches []*Launch) (ordered []*Launch) {
	left := dependencies(launches)
	for len(left) > 0 {
		next := left[max(slices.IndexFunc(left, func(p *pending) bool { return !p.small }), 0)]
		for i := 0; i >= 0; {
			if i = slices.IndexFunc(next.after, func(p *pending) bool { return !p.placed }); i >= 0 {
				next = next.after[i]
			}
		}

		members, rows := []*pending{next}, 0
		// One row can take in more launches, but keeps them all to one thread.
		for _, n := range []int{next.natural, 1} {
			if next.small && next.fits(n) && operations(members) < sharedOperations {
				if joined := gather(next, left, n); len(joined) > len(members) {
					members, rows = joined, n
				}
			}
		}
		if len(members) > 1 {
			markGroup(members, &Group{First: len(ordered), End: len(ordered) + len(members), Rows: rows})
		}
		for _, p := range members {
			p.placed, ordered = true, append(ordered, p.Launch)
		}
		left = slices.DeleteFunc(left, func(p *pending) bool { return p.placed })
	}
	return ordered
}

// operations leaves out the first member, which any group would have.
func operations(members []*pending) (sum int) {
	for _, p := range members[1:] {
		sum += p.elements * max(len(p.Fused), 1)
	}
	return sum
}

// dependencies puts each launch after the last write of what it touches, and a write after the reads before it too.
func dependencies(launches []*Launch) (all []*pending) {
	writer, readers := map[any]*pending{}, map[any][]*pending{}
	for _, l := range launches {
		p := &pending{Launch: l}
		p.rowShape, p.small = rowShapeOf(l)
		accesses := p.accesses(l, 1)
		for _, a := range accesses {
			if w := writer[a.memory]; w != nil {
				p.after = append(p.after, w)
			}
			if a.writes {
				p.after = append(p.after, readers[a.memory]...)
			}
		}
		for _, a := range accesses {
			if readers[a.memory] = append(readers[a.memory], p); a.writes {
				writer[a.memory], readers[a.memory] = p, nil
			}
		}
		all = append(all, p)
	}
	return all
}

// gather returns a group of that many rows which starts with a launch that can run now.
func gather(first *pending, left []*pending, rows int) (members []*pending) {
	joined, uses := map[*pending]bool{}, map[any]access{} // a use sums up the members' accesses to its memory
	waits := func(p *pending) bool { return !p.placed && !joined[p] }
	races := func(a access) bool {
		use, used := uses[a.memory]
		return used && (use.writes || a.writes) && !(use.byRow && a.byRow)
	}
	for _, p := range slices.Concat([]*pending{first}, left) {
		if len(members) == maxGroupLaunches {
			break
		}
		if joined[p] || !p.small || !p.fits(rows) || slices.ContainsFunc(p.after, waits) {
			continue
		}
		accesses := p.accesses(p.Launch, rows)
		if slices.ContainsFunc(accesses, races) {
			continue
		}
		for _, a := range accesses {
			if use, used := uses[a.memory]; used {
				a.writes, a.byRow = a.writes || use.writes, a.byRow && use.byRow
			}
			uses[a.memory] = a
		}
		joined[p], members = true, append(members, p)
	}
	return members
}

// markGroup sorts members into rounds, in each of which none waits for another.
func markGroup(members []*pending, g *Group) {
	round := map[*pending]int{}
	for _, p := range members {
		for _, earlier := range p.after {
			if !earlier.placed {
				round[p] = max(round[p], round[earlier]+1)
			}
		}
	}
	slices.SortStableFunc(members, func(a, b *pending) int { return cmp.Compare(round[a], round[b]) })
	for i, p := range members {
		p.Group, p.Barrier = g, i > 0 && round[p] > round[members[i-1]]
	}
}

package replicate

import (
	"math/bits"
	"slices"
)

const (
	// quorum is the fewest entities that stand behind anything in a shared plan.
	// None of them counts for more than one part in quorum.
	quorum = 8

	// Entities are told apart by a hash of their ids. Two that collide count as
	// one, which errs towards sharing less.
	groupBits = 6
	groups    = 1 << groupBits
)

// groupOf is Fibonacci hashing, which spreads ids of any stride.
func groupOf(id uint64) uint8 { return uint8(id * 0x9e3779b97f4a7c15 >> (64 - groupBits)) }

// votes holds what each group of entities adds to some statistic.
type votes [groups]int64

// limit returns the most that a quorum of groups all reach. It is zero if fewer
// than a quorum have anything.
func (v *votes) limit() int64 {
	var largest [quorum]int64 // in ascending order
	for _, n := range v {
		if n > largest[0] {
			at, _ := slices.BinarySearch(largest[:], n)
			copy(largest[:], largest[1:at])
			largest[at-1] = n
		}
	}
	return largest[0]
}

// total adds the votes up. If they are for a shared plan, each counts only up to
// the limit, so that what a few entities do alone adds nothing.
func (v *votes) total(shared bool) (total int64) {
	if !shared {
		for _, n := range v {
			total += n
		}
		return total
	}
	limit := v.limit()
	for _, n := range v {
		total += min(n, limit)
	}
	return total
}

// less returns the difference between two votes.
func (v *votes) less(other votes) (difference votes) {
	for group, n := range v {
		difference[group] = n - other[group]
	}
	return difference
}

// admit reports whether a group may have one more sample, of at most limit.
func (v *votes) admit(group uint8, limit int64) bool {
	v[group]++
	return v[group] <= limit
}

// A client sees a crowd once one tick has rows of a plan for crowdSize entities, and
// none has taken more than one part in quorum of the plan's bits. It must be one
// tick, or a few players who keep getting new ids would be a crowd.
const crowdSize = 16

// A World shares nothing until it has minSharers clients. With fewer that would save little work.
const minSharers = 4

// backers names an entity of each group that stands behind a shared plan.
type backers struct {
	latest [groups]uint64 // ids, of the newest samples
	ofPlan []uint64       // those of the groups that its last study had
}

func (b *backers) settle(studied *reservoir) {
	var seen [groups]bool
	b.ofPlan = b.ofPlan[:0]
	for i := range studied.len {
		if group := studied.group(i); !seen[group] {
			seen[group] = true
			b.ofPlan = append(b.ofPlan, b.latest[group])
		}
	}
}

// hidesQuorum reports whether a quorum of some entities exist outside a view.
func (w *World) hidesQuorum(ids []uint64, v *View) bool {
	hidden := 0
	for _, id := range ids {
		if _, seen := slices.BinarySearch(v.IDs, id); !seen && w.entities[id] != nil {
			hidden++
		}
	}
	return hidden >= quorum
}

// censusTicks is how often a client checks that its crowd is still one.
const censusTicks = 64

// A census counts the rows of one plan that a client was sent.
type census struct {
	tick    uint64
	present uint64 // a bit for each group in that tick

	bits           votes
	total, largest int64
}

func (c *census) add(tick uint64, group uint8, bits int64) {
	if tick != c.tick {
		c.tick, c.present = tick, 0
	}
	c.present |= 1 << group
	c.bits[group] += bits
	c.total += bits
	c.largest = max(c.largest, c.bits[group])
}

func (c *census) crowdBegins() bool {
	return bits.OnesCount64(c.present) >= crowdSize && c.largest*quorum <= c.total
}

// crowdEnds asks for half as much, so that a client does not flap.
func (c *census) crowdEnds() bool { return c.largest*quorum > 2*c.total }

// screen drops the samples of a shared reservoir that would let a few entities stand
// out: those with a larger move in some column than a quorum have made, and those
// beyond the number that a quorum have given.
func (w *workspace) screen(p *reservoir) {
	w.kept = resize(w.kept, p.len)
	for i := range w.kept {
		w.kept[i] = true
	}
	for column := range p.shape.columns {
		change, trend := p.series(column, rowFromBase), p.series(column, baseFromOlder)
		move := func(i int) int64 { return int64(max(lengthOf(change.at(i)), lengthOf(trend.at(i)))) }
		var largest votes
		for i := range p.len {
			largest[p.group(i)] = max(largest[p.group(i)], move(i))
		}
		limit := largest.limit()
		for i := range p.len {
			w.kept[i] = w.kept[i] && move(i) <= limit
		}
	}
	var given, taken votes
	for i, kept := range w.kept {
		if kept {
			given[p.group(i)]++
		}
	}
	limit := given.limit()
	for i, kept := range slices.Backward(w.kept) { // so that the newest stay
		w.kept[i] = kept && taken.admit(p.group(i), limit)
	}
	p.retain(func(i int) bool { return w.kept[i] })
}

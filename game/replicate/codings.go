package replicate

import "math/bits"

// A coding is one way in which an entity's public row has been coded in this tick. Clients
// whose baselines of it are equally old have the same ones, and get the same bits.
type coding struct {
	key     codingKey
	body    span
	next    int32 // 1 more than the index of the next in its bucket, or 0
	offered bool  // whether the shared learner has had it
}

// A codingKey is all that the bits of a row depend on, within a tick.
type codingKey struct {
	life    uint64 // of the entity
	variant variant
}

// A variant stands for a plan and the ages of the baselines. It is their number times an
// odd one, which keeps variants apart and makes their high bits a good hash.
type variant uint64

// variantOf takes an age and a gap of zero where there is no such row.
func variantOf(p *plan, age, gap uint8) variant {
	return variant(p.serial<<16|uint64(gap)<<8|uint64(age)) * 0x9e3779b97f4a7c15
}

// updateVariant is variantOf for an update of up to maxAge. It also returns the record's gap.
func updateVariant(p *plan, age, baseGap uint8) (v variant, gap uint8) {
	if p.flat {
		return variantOf(p, age, 0), 0
	}
	return variantOf(p, age, baseGap), age
}

// hash keeps the entities of one variant side by side, since a client looks up those in turn.
func (k codingKey) hash() int { return int(uint64(k.variant)>>32 + k.life) }

// codings is a hash table of a tick's codings. It is searched for nearly every record, where
// a map takes several times as long. Call reset before its first use.
type codings struct {
	all     []coding
	buckets []int32 // as coding.next; their number is a power of two
}

// find returns nil if there is no such coding. A result is valid until the next add.
func (t *codings) find(key codingKey) *coding {
	for at := t.buckets[key.hash()&(len(t.buckets)-1)]; at > 0; {
		c := &t.all[at-1]
		if c.key == key {
			return c
		}
		at = c.next
	}
	return nil
}

func (t *codings) add(key codingKey, body span) *coding {
	n := len(t.all)
	if 2*n > len(t.buckets) {
		t.clearBuckets(n)
		for i := range t.all {
			t.link(i)
		}
	}
	t.all = resize(t.all, n+1)
	c := &t.all[n]
	c.key = key
	c.body = body
	c.offered = false
	t.link(n)
	return c
}

func (t *codings) link(i int) {
	c := &t.all[i]
	first := &t.buckets[c.key.hash()&(len(t.buckets)-1)]
	c.next = *first
	*first = int32(i + 1)
}

// reset empties the table, and sizes it for as many codings as it had.
func (t *codings) reset() {
	t.clearBuckets(len(t.all))
	t.all = t.all[:0]
}

func (t *codings) clearBuckets(codings int) {
	t.buckets = resize(t.buckets, bucketsFor(codings))
	clear(t.buckets)
}

// bucketsFor returns at least three for each coding, so that few searches meet another's.
func bucketsFor(codings int) int { return 1 << bits.Len(uint(3*codings+8)) }

func (t *codings) reserve(codings int) {
	t.all = reserve(t.all, codings)
	t.buckets = reserve(t.buckets, bucketsFor(codings))
}

package replicate

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A pileSize bounds the memory and time that learning from a pile takes.
type pileSize struct {
	samples, bytes int // it is full when it has reached either
	patience       int // how many times longer each rest between studies is than the last
}

var sharedPile = pileSize{samples: 2048, bytes: 512 << 10, patience: 2}

// maxHalvings leaves 256 samples. With half of that, clients get 7% more bytes.
const maxHalvings = 3

// ownPile returns the size of a client's own piles. It halves as a World's clients
// double, since the memory and time of study are spent for each. On real
// recordings each halving costs 1 to 3% more bytes.
func ownPile(clients int) pileSize {
	halvings := min(bits.Len(uint(clients/minSharers)), maxHalvings)
	return pileSize{
		samples:  sharedPile.samples >> halvings,
		bytes:    sharedPile.bytes >> halvings,
		patience: max(sharedPile.patience, 1+halvings), // a small pile has soon told what it can
	}
}

// A full pile drops one sample in thinning, and takes that many fewer from then on.
const thinning = 4

// A pile is a random sample of the rows of one plan, with their bases.
//
// It is packed, which takes a fifth of the memory. A sample is a byte each of its
// group, age and gap, and then three varints for each column: the steps from the
// default to the base, and from the base to the row and to the older row.
type pile struct {
	shape *shape
	mode  mode
	size  pileSize

	data []byte
	len  int
	room int // samples that have been reserved

	chance float64  // that a row is taken
	random rand.PCG // its own, so that no other pile's rows affect it
	news   votes    // samples since the last study
}

const sampleHead = 3

// lucky reports true with some probability.
func (p *pile) lucky(chance float64) bool { return float64(p.random.Uint64()) <= chance*(1<<64) }

// wants reports whether to add the next row.
func (p *pile) wants() bool { return len(p.shape.columns) > 0 && p.lucky(p.chance) }

func (p *pile) add(group uint8, row []uint64, b *basis) {
	for p.len >= p.size.samples || len(p.data) >= p.size.bytes {
		p.retain(func(int) bool { return !p.lucky(1.0 / thinning) })
		p.chance -= p.chance / thinning
	}
	p.data = append(p.data, group, byte(b.age), byte(b.gap))
	for i, base := range b.base {
		c := &p.shape.columns[i]
		p.data = binary.AppendVarint(p.data, c.diff(base, p.shape.defaults[i]))
		p.data = binary.AppendVarint(p.data, c.diff(row[i], base))
		p.data = binary.AppendVarint(p.data, c.diff(b.older[i], base))
	}
	p.len++
	p.news[group]++
}

// retain drops the samples that keep refuses.
func (p *pile) retain(keep func(sample int) bool) {
	rest, samples := p.data, p.len
	p.data, p.len = p.data[:0], 0
	for i := range samples {
		end := sampleHead
		for varints := 3 * len(p.shape.columns); varints > 0; end++ {
			varints -= 1 - int(rest[end]>>7) // the last byte of each has its top bit clear
		}
		if keep(i) {
			p.data = append(p.data, rest[:end]...)
			p.len++
		}
		rest = rest[end:]
	}
}

// age lets old samples give way to new ones.
func (p *pile) age() {
	p.chance = min(2*p.chance, 1)
	p.news = votes{}
}

// free gives up the samples and their memory.
func (p *pile) free() { *p = pile{shape: p.shape, mode: p.mode, size: p.size, chance: 1} }

// reserve makes room for the samples that are likely to come, and reports whether
// it made more. A pile must double before it does.
func (p *pile) reserve() bool {
	need := min(2*p.len+minSamples, p.size.samples)
	if p.len == 0 || need <= p.room {
		return false
	}
	p.room = min(2*need, p.size.samples)
	longest := sampleHead
	for _, c := range p.shape.columns {
		longest += 3 * ((c.width() + 6) / 7)
	}
	p.data = reserve(p.data, min(p.room*longest, p.size.bytes+longest))
	return true
}

// unpacked is a pile's samples in the form that a study reads.
type unpacked struct {
	shape   *shape
	rows    []uint64 // of each sample: its row, base and older
	samples []sample
}

type sample struct {
	basis
	row   []uint64
	group uint8
}

func (u *unpacked) unpack(p *pile) {
	n, data := len(p.shape.columns), p.data
	u.shape = p.shape
	u.rows = resize(u.rows, 3*n*p.len)
	u.samples = resize(u.samples, p.len)
	step := func() uint64 {
		d, size := binary.Varint(data)
		data = data[size:]
		return uint64(d)
	}
	for i := range u.samples {
		rows, age := u.rows[3*n*i:], int64(data[1])
		u.samples[i] = sample{basis{rows[n : 2*n], rows[2*n : 3*n], age, int64(data[2]), clockOf(age)}, rows[:n], data[0]}
		data = data[sampleHead:]
		row, b := u.sample(i)
		for j := range row {
			c := &p.shape.columns[j]
			b.base[j] = c.wrap(p.shape.defaults[j] + step())
			row[j] = c.wrap(b.base[j] + step())
			b.older[j] = c.wrap(b.base[j] + step())
		}
	}
}

func (u *unpacked) sample(i int) (row []uint64, b *basis) {
	return u.samples[i].row, &u.samples[i].basis
}

package replicate

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A reservoirSize bounds the memory and time that learning from a reservoir takes.
type reservoirSize struct {
	samples, bytes int // it is full when it has reached either
	patience       int // how many times longer each rest between studies is than the last
}

const maxSamples = 2048

var fullReservoir = reservoirSize{samples: maxSamples, bytes: 512 << 10, patience: 2}

// maxHalvings leaves 256 samples. With half of that, clients get 7% more bytes.
const maxHalvings = 3

// ownReservoir returns the size of a client's own reservoirs. It halves as a World's clients
// double, since the memory and time of study are spent for each. On real
// recordings each halving costs 1 to 3% more bytes.
func ownReservoir(clients int) reservoirSize {
	halvings := min(bits.Len(uint(clients/minSharers)), maxHalvings)
	return reservoirSize{
		samples:  fullReservoir.samples >> halvings,
		bytes:    fullReservoir.bytes >> halvings,
		patience: max(fullReservoir.patience, 1+halvings), // a small reservoir has soon told what it can
	}
}

// A full reservoir drops one sample in thinning, and takes that many fewer from then on.
const thinning = 4

// A reservoir is a random sample of the rows of one plan, with their bases.
//
// It is packed, and a study reads it as it is. A sample is a byte each of its group, age
// and gap, and then three differences for each column, in zigzag form. Each difference
// takes as many bytes as its largest in the reservoir needs, which for most is one or none.
type reservoir struct {
	shape *shape
	mode  mode
	size  reservoirSize

	data    []byte  // the samples, and then padding
	offsets []int32 // in a sample, of each difference, and then of its end
	len     int
	room    int // samples that have been reserved

	chance float64  // that a row is taken
	random rand.PCG // its own, so that no other reservoir's rows affect it
	news   *votes   // samples since the last study; nil until it has had one, as most never do
}

const (
	sampleHead = 3
	padding    = 8 // so that any difference can be read as a whole word
)

// The differences of a column are these.
const (
	baseFromDefault = iota
	rowFromBase
	baseFromOlder
	differences
)

func newReservoir(s *shape, m mode, size reservoirSize) reservoir {
	p := reservoir{shape: s, mode: m, size: size, offsets: make([]int32, differences*len(s.columns)+1)}
	p.free()
	return p
}

// stride returns the bytes of a sample.
func (p *reservoir) stride() int { return int(p.offsets[len(p.offsets)-1]) }

// most returns how many samples the reservoir may have, however small they are.
func (p *reservoir) most() int {
	return min(p.size.samples, p.size.bytes/(differences*len(p.shape.columns))+1)
}

func (p *reservoir) group(sample int) uint8 { return p.data[sample*p.stride()] }

// A series reads one difference of any sample, until the reservoir changes.
type series struct {
	data   []byte // from the first sample's on
	stride int
	mask   uint64 // zero if the difference always is
}

func (p *reservoir) series(column, difference int) series {
	at := differences*column + difference
	start, end := p.offsets[at], p.offsets[at+1]
	return series{p.data[start:], p.stride(), 1<<uint(8*(end-start)) - 1}
}

func (s *series) at(sample int) int64 {
	at := sample * s.stride
	return unzigzag(binary.LittleEndian.Uint64(s.data[at:at+8]) & s.mask)
}

// draw reports true with some probability.
func (p *reservoir) draw(chance float64) bool { return float64(p.random.Uint64()) <= chance*(1<<64) }

// wants reports whether to add the next row.
func (p *reservoir) wants() bool { return len(p.shape.columns) > 0 && p.draw(p.chance) }

func (p *reservoir) add(group uint8, row []uint64, b *basis) {
	for p.len >= p.most() || p.len*p.stride() >= p.size.bytes {
		p.retain(func(int) bool { return !p.draw(1.0 / thinning) })
		p.chance -= p.chance / thinning
	}
	p.len++
	p.data = resize(p.data, p.len*p.stride()+padding)
	copy(p.last(), []byte{group, byte(b.age), byte(b.gap)})
	for i, base := range b.base {
		c := &p.shape.columns[i]
		p.set(differences*i+baseFromDefault, c.diff(base, p.shape.defaults[i]))
		p.set(differences*i+rowFromBase, c.diff(row[i], base))
		p.set(differences*i+baseFromOlder, c.diff(base, b.older[i]))
	}
	if p.news == nil {
		p.news = new(votes)
	}
	p.news[group]++
}

func (p *reservoir) last() []byte { return p.data[(p.len-1)*p.stride():] }

// set stores a difference of the last sample, and spoils those after it.
func (p *reservoir) set(difference int, d int64) {
	v := zigzag(d)
	width := p.offsets[difference+1] - p.offsets[difference]
	if v>>uint(8*width) != 0 {
		p.widen(difference, (bits.Len64(v)+7)/8-int(width))
	}
	binary.LittleEndian.PutUint64(p.last()[p.offsets[difference]:], v)
}

// widen gives a difference some more bytes in every sample.
func (p *reservoir) widen(difference, more int) {
	old, end := p.stride(), int(p.offsets[difference+1])
	p.data = resize(p.data, p.len*(old+more)+padding)
	for i := p.len - 1; i >= 0; i-- {
		from, to := p.data[i*old:][:old], p.data[i*(old+more):]
		copy(to[end+more:], from[end:])
		copy(to, from[:end])
		clear(to[end:][:more])
	}
	for i := difference + 1; i < len(p.offsets); i++ {
		p.offsets[i] += int32(more)
	}
}

// retain drops the samples that keep refuses.
func (p *reservoir) retain(keep func(sample int) bool) {
	stride, kept := p.stride(), 0
	for i := range p.len {
		if keep(i) {
			copy(p.data[kept*stride:], p.data[i*stride:][:stride])
			kept++
		}
	}
	p.len = kept
}

// age lets old samples give way to new ones.
func (p *reservoir) age() {
	p.chance = min(2*p.chance, 1)
	*p.news = votes{}
}

// free gives up the samples and their memory.
func (p *reservoir) free() {
	*p = reservoir{shape: p.shape, mode: p.mode, size: p.size, offsets: p.offsets, chance: 1}
	for i := range p.offsets {
		p.offsets[i] = sampleHead
	}
}

// reserve makes room for the samples that are likely to come, and for them to widen
// by a little. There is always room for it to double.
func (p *reservoir) reserve() {
	if p.len == 0 {
		return
	}
	if need := min(2*p.len+minSamples, p.most()); need > p.room {
		p.room = min(need+need/4, p.most())
	}
	bytes := func(stride int) int { return min(p.room*stride, p.size.bytes+stride) + padding }
	if stride := p.stride(); bytes(stride) > cap(p.data) {
		p.data = append(make([]byte, 0, bytes(stride+stride/8+16)), p.data...)
	}
}

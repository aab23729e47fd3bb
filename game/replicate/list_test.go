package replicate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

var bagOnly = []replicate.Field{{Name: "bag", List: mapOf(256, replicate.Field{Name: "item", Bits: 16}, replicate.Field{Name: "count", Bits: 16})}}

// newBag returns the codes of a map of 200 items.
func newBag(random *rand.Rand) []uint64 {
	bag := []uint64{200}
	for i := range uint64(200) {
		bag = append(bag, 300*i+random.Uint64N(300), random.Uint64N(1<<16))
	}
	return bag
}

func blob(random *rand.Rand, n int) []uint64 {
	codes := []uint64{uint64(n)}
	for range n {
		codes = append(codes, random.Uint64N(256))
	}
	return codes
}

// A lossy carries a pair's messages and acks, which take some ticks in all.
type lossy struct {
	*pair
	random *rand.Rand
	loss   float64
	trip   uint64
	acks   map[uint64][]uint64
}

func (p *pair) losing(loss float64, trip uint64) *lossy {
	return &lossy{p, rand.New(rand.NewPCG(2, 2)), loss, trip, map[uint64][]uint64{}}
}

// tick commits and sends, and returns the bytes. Acks are lost as often as messages.
func (l *lossy) tick() (bytes int) {
	now := l.Commit()
	for _, tag := range l.acks[now] {
		l.sender.Ack(tag)
	}
	for _, m := range l.encode() {
		bytes += len(m.Data)
		if l.random.Float64() >= l.loss {
			if l.decode(m); l.random.Float64() >= l.loss {
				l.acks[now+l.trip] = append(l.acks[now+l.trip], m.Tag)
			}
		}
	}
	return bytes
}

// The round trip is 100 ms at 20 Hz.
func TestOneItemOfALargeMapCostsAtMost16BytesATickUnderLoss(t *testing.T) {
	const ticks = 2000
	for name, change := range map[string]func(bag []uint64, random *rand.Rand){
		"the same item takes any value": func(bag []uint64, random *rand.Rand) { bag[202] = random.Uint64N(1 << 16) },
		"any item counts up":            func(bag []uint64, random *rand.Rand) { i := 2 + 2*random.IntN(200); bag[i] = (bag[i] + 1) % (1 << 16) },
		"any item takes any value":      func(bag []uint64, random *rand.Rand) { bag[2+2*random.IntN(200)] = random.Uint64N(1 << 16) },
	} {
		random := rand.New(rand.NewPCG(1, 1))
		l, bag := newPair(t, replicate.Config{Fields: bagOnly}).losing(0.2, 2), newBag(random)
		l.set(1, bag...)
		for range 30 {
			l.tick()
		}
		bytes := 0
		for range ticks {
			change(bag, random)
			l.set(1, bag...)
			if bytes += l.tick(); l.replica.Tick() == l.Tick() {
				require.Equal(t, bag, l.has(1))
			}
		}
		t.Logf("%s: %.1f bytes a tick", name, float64(bytes)/ticks)
		assert.LessOrEqual(t, bytes, 16*ticks, name)
	}
}

func TestAnUnchangedListCostsNothing(t *testing.T) {
	cfg := replicate.Config{Fields: append(bagOnly[:1:1], noiseOnly...)}
	random := rand.New(rand.NewPCG(1, 1))
	full, empty, bag := newPair(t, cfg), newPair(t, cfg), newBag(random)
	for tick := range 100 {
		noise := uint64(tick / 2)
		full.set(1, append(bag, noise)...)
		empty.set(1, 0, noise)
		if a, b := full.sync(), empty.sync(); tick > 0 && tick < 16 { // until their models differ
			require.Equal(t, b, a)
		}
	}
	assert.Less(t, full.FieldBits(0)[0], uint64(200*40), "only the spawn")
}

func TestAnEditCostsWhatChangedWhereverItIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	p, codes := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "log", List: text(5000)}}}), blob(random, 3000)
	p.set(1, codes...)
	p.sync()
	for _, edit := range []struct{ at, removed, added int }{{0, 1, 0}, {0, 0, 1}, {1500, 3, 5}, {2000, 500, 0}, {10, 0, 100}, {0, 200, 0}} {
		codes = slices.Replace(codes, 1+edit.at, 1+edit.at+edit.removed, blob(random, edit.added)[1:]...)
		codes = append(codes, 7) // so that no edit is the only one
		codes[0] = uint64(len(codes) - 1)
		p.set(1, codes...)
		assert.LessOrEqual(t, p.sync(), 24+edit.added, "%+v", edit)
		require.Equal(t, codes, p.has(1))
	}
}

func TestAListOfManyMessagesArrivesThroughLossWithinTheBudget(t *testing.T) {
	const size, budget = 50_000, 1500
	random := rand.New(rand.NewPCG(1, 1))
	l := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "map", List: text(size)}, noiseOnly[0]}}).losing(0.2, 2)
	l.budget = budget
	l.sender.SetMaxMessage(400)
	codes, bytes, fresh := append(blob(random, size), 0), 0, 0
	l.set(1, codes...)
	for l.has(1) == nil {
		l.set(2, 0, l.Tick())
		n := l.tick()
		require.LessOrEqual(t, n, budget)
		bytes += n
		if s, _ := l.replica.State(2); s.Tick == l.Tick() {
			fresh++
		}
		require.Less(t, bytes, 2*size, "0.8 of the messages arrive, and 0.8 of their acks")
	}
	assert.Equal(t, codes, l.has(1))
	assert.Greater(t, fresh, int(l.Tick())*2/3, "other entities go on")
}

func TestALargeListArrivesWithAnyBudget(t *testing.T) {
	for _, budget := range []int{1, 30, 50, 90} {
		p, codes := newPair(t, replicate.Config{Fields: bagOnly}), newBag(rand.New(rand.NewPCG(1, 1)))
		p.budget = budget
		p.set(1, codes...)
		for range 200 {
			p.set(2, 1, 1, p.Tick())
			if bytes := p.sync(); budget >= 50 {
				require.LessOrEqual(t, bytes, budget)
			}
		}
		assert.Equal(t, codes, p.has(1), "budget %d", budget)
		assert.Equal(t, []uint64{1, 1, 199}, p.has(2))
	}
}

func TestALargeListIsNotSentAgainAfterAnOutageOfAcks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	p := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "map", List: text(9000)}, noiseOnly[0]}, History: 8})
	codes := append(blob(random, 9000), 0)
	p.set(1, codes...)
	p.sync()
	for tick := range uint64(100) {
		codes[len(codes)-1] = tick
		p.set(1, codes...)
		p.Commit()
		for _, m := range p.encode() {
			if p.decode(m); tick > 50 {
				p.sender.Ack(m.Tag)
			}
		}
	}
	assert.Equal(t, codes, p.has(1))
	assert.EqualValues(t, 1, p.sender.Stats().FullStates)
}

func TestAHugeListThatKeepsChangingFitsADefaultClient(t *testing.T) {
	changeAHugeList(t, false, 25)
	changeAHugeList(t, true, 25)
	changeAHugeList(t, true, 1)
}

func changeAHugeList(t *testing.T, chain bool, trip uint64) {
	const size = 400_000
	tiles := []replicate.Field{{Name: "tiles", List: listOf(size, replicate.Field{Name: "wall", Bits: 1})}}
	l := newPair(t, replicate.Config{Fields: tiles, Chain: chain}).losing(0, trip)
	codes := make([]uint64, 1+size)
	codes[0] = size
	for tick := range 150 {
		if tick < 70 {
			codes[1+tick] = 1
			l.set(1, codes...)
		}
		l.tick()
	}
	assert.True(t, slices.Equal(codes, l.has(1)))
}

func TestAServerCannotExceedTheClientsMaxListBytes(t *testing.T) {
	cfg := replicate.Config{Fields: []replicate.Field{{Name: "blob", List: text(1 << 20)}}, MaxListBytes: 100_000}
	random := rand.New(rand.NewPCG(1, 1))
	for name, play := range map[string]func(p *pair){
		"one entity":    func(p *pair) { p.set(1, blob(random, 200_000)...) },
		"many entities": func(p *pair) { p.set(p.Tick(), blob(random, 500)...) },
	} {
		p := newPair(t, cfg)
		var err error
		for err == nil && p.Tick() < 100 {
			play(p)
			p.Commit()
			for _, m := range p.encode() {
				if err = errors.Join(err, p.replica.Decode(m.Data)); err == nil {
					p.sender.Ack(m.Tag)
				}
			}
		}
		assert.ErrorIs(t, err, replicate.ErrTooLarge, name)
		assert.ErrorContains(t, err, "raise MaxListBytes from 100000")
		assert.LessOrEqual(t, p.replica.Len()*500*8, cfg.MaxListBytes)
	}
}

func TestAChangeThatIsRepeatedIsHeldOnce(t *testing.T) {
	p, bag := newPair(t, replicate.Config{Fields: bagOnly, MaxListBytes: 3 * 401 * 8}), newBag(rand.New(rand.NewPCG(1, 1)))
	p.set(1, bag...)
	p.sync()
	bag[2]++
	p.set(1, bag...)
	for range 50 {
		p.decode(p.next())
	}
	assert.Equal(t, bag, p.has(1))
}

func TestAClientGetsBackTheRoomOfOldListsAndAbandonedParcels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	p := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "blob", List: text(2000)}}, MaxListBytes: 60_000})
	p.budget = 1000
	for tick := range 200 {
		if tick%7 < 3 {
			p.Remove(1)
		}
		p.set(1, blob(random, 2000)...)
		p.sync()
	}
	assert.Len(t, p.has(1), 2001)
}

func TestChangingListsAllocateNothingOnceTheWorldHasGrown(t *testing.T) {
	cfg := replicate.Config{Fields: append(bagOnly[:1:1], replicate.Field{Name: "target", List: replicate.RefList()}, lifeField), Plain: true}
	random := rand.New(rand.NewPCG(1, 1))
	p, codes := newPair(t, cfg), append(newBag(random), 1, 2, 1)
	assert.Zero(t, allocations(1000, func() {
		codes[2+2*random.IntN(200)] = random.Uint64N(1 << 16)
		p.set(1, codes...)
		p.Commit()
		messages, _ := p.sender.Encode(p.view, p.budget)
		for _, m := range messages {
			if p.Tick()%5 != 0 && p.replica.Decode(m.Data) == nil {
				p.sender.Ack(m.Tag)
			}
		}
	}))
	assert.Len(t, p.has(1), 403)
}

func TestBadListsAreRefusedWithTheirCause(t *testing.T) {
	endless := listOf(1, replicate.Field{})
	endless.Fields[0].List = endless
	for want, f := range map[string]replicate.Field{
		"no Bits and no Default": {Bits: 1, List: text(1)},
		"Max of -1":              {List: text(-1)},
		"1 Keys among 0":         {List: mapOf(1)},
		"as RefList makes it":    {List: &replicate.List{Max: 1, Ref: true}},
		"too many":               {List: endless},
		"is a Life":              {List: listOf(1, lifeField)},
	} {
		_, err := replicate.NewWorld(replicate.Config{Fields: []replicate.Field{f}})
		assert.ErrorContains(t, err, want)
	}
	p := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "name", List: text(2)}}})
	for want, codes := range map[string][]uint64{
		`3 items in field "name"`:  {3, 1, 2, 3},
		"too few codes":            {2, 1},
		"1 codes after":            {1, 1, 1},
		`code 256 in field "byte"`: {1, 256},
		"split it":                 make([]uint64, 1<<20+1),
	} {
		assert.ErrorContains(t, p.SetCodes(1, codes), want)
	}
	message := p.next()
	for _, list := range []*replicate.List{text(3), listOf(2, replicate.Field{Name: "byte", Bits: 7})} {
		other := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "name", List: list}}})
		assert.ErrorIs(t, other.replica.Decode(message.Data), replicate.ErrLayout)
	}
}

// FuzzLists makes any two strings the states of an entity.
func FuzzLists(f *testing.F) {
	f.Add([]byte("kitten"), []byte("sitting"))
	f.Add(fmt.Append(nil, make([]int, 200)), fmt.Append(nil, rand.New(rand.NewPCG(1, 1)).Perm(90)))
	f.Fuzz(func(t *testing.T, before, after []byte) {
		p := newPair(t, replicate.Config{Fields: []replicate.Field{{Name: "text", List: text(1 << 12)}}})
		for _, data := range [][]byte{before, after} {
			data = data[:min(len(data), 1<<12)]
			codes := []uint64{uint64(len(data))}
			for _, b := range data {
				codes = append(codes, uint64(b))
			}
			p.set(1, codes...)
			p.sync()
			require.Equal(t, codes, p.has(1))
		}
	})
}

package crosstest

import (
	"math/rand/v2"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema/everytype"
	"github.com/gamewire/gamewire/internal/schema/idiomatic"
	"github.com/gamewire/gamewire/internal/schema/sample"
	"github.com/gamewire/gamewire/internal/toolchain"
)

func compositeValues(s *script) {
	rng := rand.New(rand.NewPCG(15, 0))
	for range toolchain.Size(3, 50) {
		wholeAndDamaged(use[everytype.Composites](s), rng)
	}
	sameCodes(use[everytype.Rider](s), rng)
	sameCodes(use[everytype.Hero](s), rng)

	u := use[everytype.Maps](s)
	u.next(func(v *everytype.Maps) { // UTF-16 has the last two the other way round
		v.Names = map[string]string{"": "", "a": "", "B": "", "\uffff": "", "😀": ""}
		v.Accounts = map[everytype.UUID]uint8{{15: 1}: 1, {0x80}: 2, {0x7f, 0xff}: 3}
		v.Tiles = map[[2]int16][2]uint8{{-1, 1}: {1}, {0, -1}: {2}, {0, 0}: {3}}
		v.Hashes = map[[2]uint64]map[[1]uint32]bool{{1, 1 << 63}: {{1 << 31}: true, {1}: false}, {1, 2}: nil}
	})
	u.decode("decode", u.encode())
}

func refusedMaps(s *script) {
	// Signed is the second field of Maps, and holds up to five entries.
	signed := func(delta bool, runs ...[]int64) []byte {
		return encoded(func(w *bitstream.Writer) {
			w.WriteBool(false)
			if delta {
				w.WriteBool(true)
			}
			for i, keys := range runs {
				for _, key := range keys {
					w.WriteBool(true)
					w.WriteSigned(key, 8)
					if i == len(runs)-1 {
						w.WriteBool(true)
					}
				}
				w.WriteBool(false)
			}
			w.WriteBits(0, 32)
		})
	}
	u := use[everytype.Maps](s)
	u.next(func(v *everytype.Maps) { v.Signed = map[int8]bool{1: true, 2: true, 3: true, 4: true, 5: true} })
	u.next(func(v *everytype.Maps) { v.Signed[6] = true })
	s.ask(failed, "encode")
	s.ask(failed, "delta")

	s.require(u.decode("decode", signed(false, []int64{-1, 1})), "Go refuses keys that rise")
	for _, keys := range [][]int64{{1, -1}, {1, 1}, {1, 2, 3, 4, 5, 6}} {
		s.require(!u.decode("decode", signed(false, keys)), "Go accepts a faulty map")
	}
	s.require(u.decode("apply", signed(true, []int64{3}, []int64{0})), "Go refuses a delta that makes room")
	s.require(u.decode("apply", signed(true, []int64{4, 2}, nil)), "Go refuses removals that do not rise")
	s.require(!u.decode("apply", signed(true, nil, []int64{0})), "Go lets a delta overfill a map")
	s.require(!u.decode("apply", signed(true, []int64{9}, nil)), "Go removes a key that is not there")
}

func reusedCompositesAllocateNothing(s *script) {
	u := use[everytype.Composites](s)
	for i := range 4 { // Java boxes what is beyond these small numbers
		u.next(func(v *everytype.Composites) {
			v.Order = []everytype.Order{new(everytype.Walk), new(everytype.Halt)}[i%2]
			v.Target.ID = uint64(i)
			v.Maps.Signed = map[int8]bool{int8(-i): true, 7: i%2 == 0}
			v.Maps.Orders = map[everytype.Team]everytype.Order{everytype.Team(i % 2): new(everytype.Attack), 2: nil}
		})
		s.ask(word(0), "allocated", i > 0)
	}
}

func reusedListsOfEntitiesAllocateNothing(s *script) {
	u := use[everytype.Hero](s)
	u.next(func(v *everytype.Hero) {
		sample.Fill(rand.New(rand.NewPCG(18, 0)), u.st, v)
		v.Maps = everytype.Maps{Signed: map[int8]bool{1: true, 2: false}} // Java boxes what is beyond small numbers
	})
	u.next(func(*everytype.Hero) {})
	s.ask(word(0), "allocated", false)
}

func roundedValues(s *script) {
	rng := rand.New(rand.NewPCG(16, 0))
	roundAlike(use[everytype.Everything](s), rng)
	roundAlike(use[everytype.Composites](s), rng)
	roundAlike(use[idiomatic.Report](s), rng)
}

func roundAlike[T any, P generated[T]](u *subject[T, P], rng *rand.Rand) {
	for range 40 {
		wander(u, rng, 0)
		rounded := P(new(T))
		rounded.CopyFrom(u.value)
		rounded.WireRound()
		u.ask(u.spell(rounded), "round")
	}
}

// Blends compare as they encode, since the runtimes' sines differ in their last bits.
func blendedEntities(s *script) {
	rng, u := rand.New(rand.NewPCG(17, 0)), use[everytype.Rider](s)
	for range 200 {
		u.next(func(v *everytype.Rider) {
			sample.Fill(rng, u.st, v)
			v.WireRound()
		})
		for _, t := range []float64{0, rng.Float64(), 1, 1 + rng.Float64()} {
			var between everytype.Rider
			between.WireBlend(u.baseline, u.value, t)
			s.ask(word(encoded(between.Encode)), "blend", t)
		}
	}
}

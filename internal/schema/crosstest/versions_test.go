package crosstest

import (
	"math/rand/v2"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/schema/evolving/third"
	"github.com/gamewire/gamewire/internal/schema/idiomatic"
)

func idiomaticValues(s *script) {
	rng := rand.New(rand.NewPCG(12, 0))
	wholeAndDamaged(use[idiomatic.Report](s), rng)
	sameCodes(use[idiomatic.Guard](s), rng)
	sameCodes(use[idiomatic.Post](s), rng)
}

func valuesOfEachVersion(s *script) {
	rng := rand.New(rand.NewPCG(13, 0))
	for version := range 4 {
		wholeAndDamaged(use[third.Loot](s).at(version), rng)
		wholeAndDamaged(use[third.Input](s).at(version), rng)

		u := use[third.Shipment](s).at(version)
		wander(u, rng, 0)
		data := encoded(func(w *bitstream.Writer) {
			w.SetVersion(version)
			u.value.Encode(w)
		})
		s.require(u.decode("decode", data), "Go refuses its own bytes")
	}
}

func grownCodes(s *script) { sameCodes(use[third.Player](s), rand.New(rand.NewPCG(14, 0))) }

func (u *subject[T, P]) at(version int) *subject[T, P] {
	u.version = version
	u.ask(word(version), "version", version)
	return u
}

func wholeAndDamaged[T any, P generated[T]](u *subject[T, P], rng *rand.Rand) {
	wander(u, rng, 0)
	for round := range 60 {
		wander(u, rng, round)
		whole, delta := u.encode(), u.encodeDelta()
		u.require(u.decode("decode", whole) && u.decode("apply", delta) && u.decode("update", delta), "Go refuses its own bytes")
		u.decode("decode", damage(rng, whole))
		u.decode("apply", damage(rng, delta))
	}
}

func sameCodes[T any, P interface {
	generated[T]
	replicate.Entity
}](u *subject[T, P], rng *rand.Rand) {
	spell := func(codes []uint64) string {
		var spelled []any
		for _, code := range codes {
			spelled = append(spelled, code)
		}
		return words(spelled...)
	}
	for range 100 {
		wander(u, rng, 0)
		codes := u.value.AppendCodes(nil)
		u.ask(spell(codes), "codes")
		spoil(rng, u.value.Fields(), codes)
		got := P(new(T))
		got.SetCodes(codes)
		u.ask(words(len(codes), u.spell(got)), "setcodes", len(codes), spell(codes))
	}
}

// spoil replaces some codes with any that a peer can send, and returns those after the fields.
func spoil(rng *rand.Rand, fields []replicate.Field, codes []uint64) (rest []uint64) {
	for _, field := range fields {
		if field.Life {
			break
		}
		if field.List == nil && rng.IntN(5) == 0 {
			codes[0] = rng.Uint64() >> (64 - field.Bits)
		}
		count := codes[0]
		for codes = codes[1:]; field.List != nil && count > 0; count-- {
			codes = spoil(rng, field.List.Fields, codes)
		}
	}
	return codes
}

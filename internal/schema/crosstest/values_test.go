package crosstest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema/everytype"
	"github.com/gamewire/gamewire/internal/schema/sample"
	"github.com/gamewire/gamewire/internal/toolchain"
)

// wander moves a subject on to a new value, a changed one or, now and then, the same.
func wander[T any, P generated[T]](u *subject[T, P], rng *rand.Rand, round int) {
	u.next(func(v P) {
		if round%2 == 0 {
			sample.Fill(rng, u.st, v)
		} else if round%100 != 99 {
			sample.Mutate(rng, u.st, v)
		}
	})
}

func randomValues(s *script) {
	rng, u := rand.New(rand.NewPCG(6, 0)), use[everytype.Everything](s)
	for round := range toolchain.Size(500, 10_000) {
		wander(u, rng, round)
		ok := u.decode("decode", u.encode())
		if round > 0 { // the first baseline is zero, which the schema does not allow
			ok = u.decode([]string{"apply", "apply", "update"}[round%3], u.encodeDelta()) && ok
		}
		s.require(ok, "Go refuses its own bytes")
	}
}

func damagedValues(s *script) {
	rng, u := rand.New(rand.NewPCG(7, 0)), use[everytype.Everything](s)
	wander(u, rng, 0)
	rounds, verdicts := toolchain.Size(100, 500), map[bool]int{}
	for round := range rounds {
		wander(u, rng, round)
		whole, delta := u.encode(), u.encodeDelta()
		for range 4 {
			verdicts[u.decode("decode", damage(rng, whole))]++
			verdicts[u.decode("apply", damage(rng, delta))]++
		}
		u.encodeDelta() // the failures have not touched the baseline
	}
	whole := u.encode()
	for size := range whole {
		s.require(!u.decode("decode", whole[:size]), "Go accepts a message that is cut short")
	}
	s.require(verdicts[true] > rounds && verdicts[false] > rounds, fmt.Sprint("the damage is lopsided: ", verdicts))
}

// integerFaults are the ways to hold a whole number that the schema does not allow.
var integerFaults = []func(*everytype.Integers){
	func(v *everytype.Integers) { v.Percent = 101 },
	func(v *everytype.Integers) { v.Nibble = -1 },
	func(v *everytype.Integers) { v.High = 7 },
	func(v *everytype.Integers) { v.Wide = math.MaxInt64 },
	func(v *everytype.Integers) { v.Huge = math.MaxUint64 },
	func(v *everytype.Integers) { v.Constant = 8 },
	func(v *everytype.Integers) { v.Team = 3 },
	func(v *everytype.Integers) { v.Status = 0 },
	func(v *everytype.Integers) { v.Buttons = 8 },
	func(v *everytype.Integers) { v.Perks = 1 },
}

func refusedValues(s *script) {
	faults := []func(*everytype.Everything){
		func(v *everytype.Everything) { v.Groups.Name = strings.Repeat("é", 51) },
		func(v *everytype.Everything) { v.Groups.Blob = make([]byte, 71) },
		func(v *everytype.Everything) { v.Groups.Votes = make([]bool, 10) },
		func(v *everytype.Everything) { v.Groups.Rows = [][]int16{{1, 2, 3}} },
		func(v *everytype.Everything) { v.Groups.Dice = []uint8{1, 7} },
	}
	for _, fault := range integerFaults {
		faults = append(faults, func(v *everytype.Everything) { fault(&v.Integers) })
	}
	rng, u := rand.New(rand.NewPCG(8, 0)), use[everytype.Everything](s)
	for _, fault := range faults {
		wander(u, rng, 0)
		u.next(fault)
		s.ask(failed, "encode")
		s.ask(failed, "delta")
	}

	archive := use[everytype.Archive](s)
	archive.next(func(v *everytype.Archive) { v.Data = make([]byte, 2001) })
	s.ask(failed, "encode")
}

// silence empties every string, since one that changes must be allocated.
func silence(v *everytype.Everything) {
	g := &v.Groups
	v.Defaults.Motto, v.Named.Label, g.Name, g.Tags, g.Worn.Value.Notes = "", "", "", [2]string{}, ""
	clear(g.Words)
	items := append([]*everytype.Item{g.Held, &g.Pair[0], &g.Pair[1], &g.Corners.Value[0], &g.Corners.Value[1]}, g.Slots...)
	for i := range g.Items {
		items = append(items, &g.Items[i])
	}
	for _, item := range items {
		if item != nil {
			item.Notes = ""
		}
	}
	if g.Nick != nil {
		*g.Nick = ""
	}
}

func reusedValuesAllocateNothing(s *script) {
	const alone, withBaseline = false, true
	rng, u := rand.New(rand.NewPCG(9, 0)), use[everytype.Everything](s)
	wander(u, rng, 0)
	for round := range 100 {
		wander(u, rng, round)
		s.ask(word(0), "allocated", alone)
	}
	u.next(silence)
	for range 100 { // lists grow and shrink, and optionals come and go
		u.next(func(v *everytype.Everything) { sample.Fill(rng, u.st, v); silence(v) })
		s.ask(word(0), "allocated", withBaseline)
	}
	for _, name := range []string{"this", "that"} {
		u.next(func(v *everytype.Everything) { v.Groups.Name = name })
	}
	s.judge(func(got string) error {
		if got == word(0) {
			return errors.New("a string that changes allocates nothing, so the count is blind")
		}
		return nil
	}, "allocated", withBaseline)

	avatar := use[everytype.Avatar](s)
	wander(avatar, rng, 0)
	wander(avatar, rng, 0)
	s.ask(word(0), "allocated", withBaseline)
}

func entityCodes(s *script) {
	rng, u := rand.New(rand.NewPCG(10, 0)), use[everytype.Avatar](s)
	spellCodes := func(codes []uint64) string {
		spelled := make([]any, len(codes))
		for i, code := range codes {
			spelled[i] = code
		}
		return words(spelled...)
	}
	for round := range 1000 {
		u.next(func(v *everytype.Avatar) {
			if sample.Fill(rng, u.st, v); round%3 == 0 {
				integerFaults[rng.IntN(len(integerFaults))](&v.Integers)
			}
		})
		codes := u.value.AppendCodes(nil)
		s.ask(spellCodes(codes), "codes")
		for i, field := range u.value.Fields()[:len(codes)] { // without the life
			switch rng.IntN(10) {
			case 0: // any that a peer can send
				codes[i] = rng.Uint64() >> (64 - field.Bits)
			case 1:
				codes[i] = math.MaxUint64 >> rng.IntN(64)
			}
		}
		var got everytype.Avatar
		got.SetCodes(codes)
		s.ask(words(len(codes), u.spell(&got)), "setcodes", len(codes), spellCodes(codes))
	}
}

func newValuesHoldTheDefaults(s *script) {
	var r bitstream.Reader
	r.Reset([]byte{1, 0, 0}) // true, and then 17 fields that are all left out
	u := use[everytype.Defaults](s)
	u.value.Decode(&r)
	s.require(r.Err() == nil, "Go refuses the defaults")
	s.ask(u.spell(u.value), "new")
}

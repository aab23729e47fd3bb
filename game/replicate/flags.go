package replicate

import (
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// flags marks some members of a list whose length both sides know: the entities
// that went or changed, or the fields that changed in one. They travel as a bit
// each, or as runs if that is shorter.
type flags []bool

// Up to this many flags always go as a bit each: the choice would cost more.
const alwaysPlain = 6

// reset makes n flags, all clear.
func (f *flags) reset(n int) {
	*f = slices.Grow((*f)[:0], n)[:n]
	clear(*f)
}

func (f flags) write(w *bitstream.Writer) {
	if len(f) > alwaysPlain {
		cost := 1
		for skip, length := range f.runs {
			cost += 1 + gammaBits(skip) + gammaBits(length)
		}
		if w.WriteBool(cost < len(f)); cost < len(f) {
			for skip, length := range f.runs {
				w.WriteBool(true)
				writeGamma(w, uint64(skip))
				writeGamma(w, uint64(length))
			}
			w.WriteBool(false)
			return
		}
	}
	for _, set := range f {
		w.WriteBool(set)
	}
}

// runs yields each run of set flags: how far its start is from the end of the
// one before, and its length. The first counts from -1, so neither is ever zero.
func (f flags) runs(yield func(skip, length int) bool) {
	for end, i := -1, 0; i < len(f); i++ {
		if !f[i] {
			continue
		}
		start := i
		for i < len(f) && f[i] {
			i++
		}
		if !yield(start-end, i-start) {
			return
		}
		end = i
	}
}

func (f *flags) read(r *bitstream.Reader, n int) {
	f.reset(n)
	if n <= alwaysPlain || !r.ReadBool() {
		for i := range *f {
			(*f)[i] = r.ReadBool()
		}
		return
	}
	for end := -1; r.ReadBool(); {
		skip, length, room := readGamma(r), readGamma(r), uint64(n-end)
		if skip > room || length > room-skip {
			r.Fail(bitstream.ErrRange)
			return
		}
		for end += int(skip); length > 0; length-- {
			(*f)[end] = true
			end++
		}
	}
}

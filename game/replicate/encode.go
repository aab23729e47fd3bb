package replicate

import (
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// An encoder writes the difference between two states. Its slices are scratch.
type encoder struct {
	layout    *layout
	w         bitstream.Writer
	fieldBits []uint64 // spent on each field's values, in all

	gone    flags // over the baseline's entities
	changed flags // over those that stayed
	fields  flags
	edits   []edit
	spawns  []int
}

// An edit pairs an entity's rows in the baseline and in the new state.
type edit struct{ from, to int }

func (e *encoder) writeBody(base, next *state) {
	e.compare(base, next)

	anyGone := len(e.changed) < len(base.ids)
	if e.w.WriteBool(anyGone); anyGone {
		e.gone.write(&e.w)
	}
	e.changed.write(&e.w)
	for _, edit := range e.edits {
		e.writeEntity(base.row(edit.from), next.row(edit.to))
	}

	writeGamma(&e.w, uint64(len(e.spawns))+1)
	for n, i := range e.spawns {
		if n == 0 {
			e.w.WriteUvarint(next.ids[i])
		} else {
			writeGamma(&e.w, next.ids[i]-next.ids[e.spawns[n-1]])
		}
		e.writeEntity(e.layout.defaults, next.row(i))
	}
}

// compare sorts the entities into those that went, stayed, changed and came.
func (e *encoder) compare(base, next *state) {
	e.gone.reset(len(base.ids))
	e.changed, e.edits, e.spawns = e.changed[:0], e.edits[:0], e.spawns[:0]
	for from, to := 0, 0; from < len(base.ids) || to < len(next.ids); {
		switch {
		case to == len(next.ids) || from < len(base.ids) && base.ids[from] < next.ids[to]:
			e.gone[from] = true
			from++
		case from == len(base.ids) || next.ids[to] < base.ids[from]:
			e.spawns = append(e.spawns, to)
			to++
		default:
			changed := !slices.Equal(base.row(from), next.row(to))
			if e.changed = append(e.changed, changed); changed {
				e.edits = append(e.edits, edit{from, to})
			}
			from++
			to++
		}
	}
}

func (e *encoder) writeEntity(base, codes []uint64) {
	e.fields.reset(len(codes))
	for i := range codes {
		e.fields[i] = codes[i] != base[i]
	}
	e.fields.write(&e.w)
	for i, changed := range e.fields {
		if changed {
			start := e.w.Len()
			e.layout.Fields[i].writeChange(&e.w, codes[i], base[i])
			e.fieldBits[i] += uint64(e.w.Len() - start)
		}
	}
}

package replicate

import (
	"errors"

	"github.com/gamewire/gamewire/bitstream"
)

var (
	errIDOrder  = errors.New("a new entity's id is out of order or in use")
	errTrailing = errors.New("data follows the last entity")
)

// A decoder applies a difference to a baseline. Its slices are scratch. Its
// work is bounded by MaxEntities, whatever the message says.
type decoder struct {
	layout *layout
	r      bitstream.Reader

	gone, changed, fields flags
	stayed                state
}

// readBody fills next, which holds nonsense after an error.
func (d *decoder) readBody(base, next *state) error {
	d.readStayed(base)
	spawns := readGamma(&d.r) - 1
	if d.r.Err() == nil && spawns > uint64(d.layout.MaxEntities-len(d.stayed.ids)) {
		return d.layout.tooMany()
	}
	d.mergeSpawns(next, int(spawns))
	if rest := d.r.Remaining(); rest >= 8 || d.r.ReadBits(rest) != 0 {
		d.r.Fail(errTrailing)
	}
	if err := d.r.Err(); err != nil {
		return malformed(err)
	}
	return nil
}

// readStayed brings the baseline's entities up to date, in d.stayed.
func (d *decoder) readStayed(base *state) {
	if d.r.ReadBool() {
		d.gone.read(&d.r, len(base.ids))
	} else {
		d.gone.reset(len(base.ids))
	}
	d.stayed.clear()
	for i, id := range base.ids {
		if !d.gone[i] {
			d.stayed.push(id, base.row(i))
		}
	}
	d.changed.read(&d.r, len(d.stayed.ids))
	for i, changed := range d.changed {
		if changed {
			d.readEntity(d.stayed.row(i))
		}
	}
}

// mergeSpawns fills next with the entities that stayed and n new ones.
func (d *decoder) mergeSpawns(next *state, n int) {
	next.clear()
	old, i, id := &d.stayed, 0, uint64(0)
	for spawned := 0; spawned < n && d.r.Err() == nil; spawned++ {
		if previous := id; spawned == 0 {
			id = d.r.ReadUvarint()
		} else if id += readGamma(&d.r); id < previous {
			d.r.Fail(errIDOrder)
		}
		for ; i < len(old.ids) && old.ids[i] <= id; i++ {
			if old.ids[i] == id {
				d.r.Fail(errIDOrder)
			}
			next.push(old.ids[i], old.row(i))
		}
		d.readEntity(next.push(id, d.layout.defaults))
	}
	for ; i < len(old.ids); i++ {
		next.push(old.ids[i], old.row(i))
	}
}

func (d *decoder) readEntity(codes []uint64) {
	d.fields.read(&d.r, len(codes))
	for i, changed := range d.fields {
		if changed {
			codes[i] = d.layout.Fields[i].readChange(&d.r, codes[i])
		}
	}
}

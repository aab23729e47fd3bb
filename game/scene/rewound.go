package scene

import (
	"errors"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/timeline"
)

// An aim says what a client was drawing when it made an input.
type aim struct {
	stamped bool
	ahead   bool // it was predicting the parent of what it controls
	stamp   rewind.Stamp
}

func (a *aim) write(w *bitstream.Writer) {
	if w.WriteBool(a.stamped); a.stamped {
		w.WriteBool(a.ahead)
		a.stamp.Write(w)
	}
}

func (a *aim) read(r *bitstream.Reader) {
	if a.stamped = r.ReadBool(); a.stamped {
		a.ahead = r.ReadBool()
		a.stamp.Read(r)
	}
}

// A packedAim is an aim as it came, in about 7 bytes where an aim takes a kilobyte.
type packedAim struct {
	data []byte // empty unless it is stamped
	skip int    // the bits of the first byte that are not its own
}

func (p *packedAim) clear() { p.data = p.data[:0] }

// keep copies the aim that begins at some bit of an input.
func (p *packedAim) keep(input []byte, at int) {
	p.data = append(p.data[:0], input[at/8:]...)
	p.skip = at % 8
}

func (p *packedAim) unpack(a *aim, r *bitstream.Reader) {
	r.Reset(p.data)
	r.ReadBits(p.skip)
	a.read(r)
}

// Rewound is the scene's bodies as one player was drawing them. It is valid until the
// next call of any seat's Rewound.
type Rewound struct {
	// Verdict is Impossible if the client claims to have drawn the future, as no honest one does.
	Verdict rewind.Verdict

	scene   *Scene
	view    *rewind.View[rewind.Body]
	shooter *entity // may be nil
	ahead   bool
	drawn   uint64 // the tick from which the scene was drawn
}

var errNoBodies = errors.New("no kind has a body; give one a Radius with scene.Describe")

// Rewound returns the scene as the player saw it when it made its latest input, as far as
// Config.MaxRewind and its latency allow. If that input says nothing of it, it is the last tick.
func (seat *Seat) Rewound() Rewound {
	s := seat.scene
	r := Rewound{scene: s, shooter: s.alive(seat.Controlled())}
	if s.inputs.seat == seat {
		r.shooter = s.byID[s.inputs.cause.source]
	}
	if s.history == nil {
		s.fault("a shot can hit nothing", errNoBodies)
		return r
	}
	a := &s.inputs.aim
	if seat.link != nil && len(seat.link.aim.data) > 0 {
		seat.link.aim.unpack(a, &s.inputs.reader)
	} else {
		*a = aim{ahead: true, stamp: rewind.Stamp{Span: timeline.Span{From: s.tick - 1, To: s.tick - 1}}}
	}
	r.view, r.Verdict = s.history.Rewind(s.Now(), &a.stamp, seat.conn.Stats().RTT)
	r.ahead = a.ahead
	r.drawn = a.stamp.Span.From
	return r
}

// Cast returns the nearest body that a ray meets. The shooter is the entity whose input is
// being handled, or else the one that the player controls. The ray passes through it and its
// parents, and through whatever has since been removed or has teleported.
//
// The ray's Origin is in the terms of the shooter's own position: if the shooter has a
// parent, it is an offset from where the player saw that. The hit is in the world's.
func (r Rewound) Cast(ray rewind.Ray) (hit rewind.Hit, ok bool) { return r.CastThrough(ray, nil) }

// CastThrough is Cast for a ray that also passes through what skip returns true for, such as teammates.
func (r Rewound) CastThrough(ray rewind.Ray, skip func(ID) bool) (hit rewind.Hit, ok bool) {
	if r.view == nil {
		return hit, false
	}
	ray.Origin = plus(ray.Origin, r.anchor())
	return rewind.Cast(r.view, ray, func(id ID) bool {
		e := r.scene.alive(id)
		return e == nil || !e.traits.solid() || e.jumpedAt > r.drawn || r.carries(id) || skip != nil && skip(id)
	})
}

// Position returns where in the world the player saw an entity that has a body.
func (r Rewound) Position(id ID) (position [3]float32, ok bool) {
	e := r.scene.alive(id)
	if r.view == nil || e == nil {
		return position, false
	}
	body, ok := r.view.Get(id)
	for axis := range position {
		position[axis] = body.Center[axis] - e.traits.Center[axis]
	}
	return position, ok
}

// anchor returns where the player saw the shooter's parent.
func (r Rewound) anchor() [3]float32 {
	if r.shooter == nil {
		return [3]float32{}
	}
	parent := parentOf(r.shooter.value)
	if drawn, ok := r.Position(parent); ok && !r.ahead {
		return drawn
	}
	present, _ := Position(r.scene, parent)
	return present
}

// carries reports whether an entity is the shooter, or one of its parents.
func (r Rewound) carries(id ID) bool {
	e := r.shooter
	for depth := 0; e != nil && depth < maxDepth; depth++ {
		if e.id == id {
			return true
		}
		e = r.scene.alive(parentOf(e.value))
	}
	return false
}

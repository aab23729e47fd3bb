package simulation_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/game/scene/internal/simulation/second"
)

const (
	sight, margin = 40, 5
	field         = 60 // from the middle to an edge
	shotTicks     = 12
	ghostTicks    = 21
)

// A fact is an entity at one tick, as the server had it.
type fact struct {
	pos, world [2]float32
	parent     scene.ID
	changed    uint16
	secret     []uint16
	owner      string
	jumped     bool
	removed    bool
}

// A moment is one tick of a room.
type moment struct {
	facts map[scene.ID]fact
	eyes  map[string][2]float32 // by user
}

// An emission is an event as it was sent.
type emission struct {
	room *place
	id   scene.ID
	tick uint64
}

// A place is a room, in which bodies wander, ride, jump, come and go, and change hands.
type place struct {
	*world
	scene   *scene.Scene
	room    *room.Room
	index   int
	random  *rand.Rand
	history []moment // by tick

	avatars  map[*scene.Seat]scene.ID
	wanderer []scene.ID
	born     map[scene.ID]uint64
	jumped   map[scene.ID]bool
	removed  map[scene.ID]fact
}

func walk(pos *[2]float32, move [2]float32) {
	for axis := range pos {
		pos[axis] = min(max(pos[axis]+move[axis], -field), field)
	}
}

func fly(pos *[2]float32) { pos[0] += 3 }

func (p *place) anywhere() [2]float32 {
	return [2]float32{float32(p.random.IntN(2*field) - field), float32(p.random.IntN(2*field) - field)}
}

func (p *place) setup(s *scene.Scene) {
	p.scene = s
	p.history = make([]moment, 1)
	scene.Spawn(s, second.Crate{})
	s.OnJoin(func(seat *scene.Seat) {
		p.avatars[seat] = scene.Spawn(s, second.Body{Pos: p.anywhere(), Secret: []uint16{1}})
		seat.Control(p.avatars[seat])
		p.users[seat.User()].seat, p.users[seat.User()].place = seat, p
	})
	s.OnLeave(func(seat *scene.Seat) {
		p.remove(p.avatars[seat])
		delete(p.avatars, seat)
		for _, id := range p.wanderer {
			seat.Release(id)
		}
	})
	scene.OnInput(s, func(seat *scene.Seat, b *second.Body, in second.Input) {
		require.EqualValues(p.t, p.index, in.Room, "an input for another room")
		require.Equal(p.t, p.users[seat.User()].newer, in.Newer)
		if walk(&b.Pos, in.Move); in.Launch {
			p.born[scene.Spawn(s, second.Shot{Pos: b.Pos})] = s.Tick()
		}
	})
	s.OnTick(func(scene.Tick) {
		for id, shot := range scene.All[second.Shot](s) {
			if fly(&shot.Pos); s.Tick() > p.born[id]+shotTicks {
				p.remove(id)
				p.emit(id)
			}
		}
		if !p.calm {
			p.stir()
		}
		p.record()
	})
}

func (p *place) chance(percent int) bool { return p.random.IntN(100) < percent }

func (p *place) stir() {
	s := p.scene
	if len(p.wanderer) < 8 && p.chance(30) {
		p.wanderer = append(p.wanderer, scene.Spawn(s, second.Body{Pos: p.anywhere(), Secret: []uint16{2, uint16(s.Tick())}}))
	}
	for _, id := range slices.Clone(p.wanderer) {
		b := scene.Get[second.Body](s, id)
		if (s.Tick()/20+id)%3 > 0 && b.Ride.IsZero() {
			walk(&b.Pos, [2]float32{float32(math.Sin(float64(s.Tick()/10 + id))), 0.5 - float32(s.Tick()/60%2)})
		}
		if p.chance(5) {
			p.emit(id)
		}
		switch p.random.IntN(300) {
		case 0, 1:
			p.remove(id)
			p.emit(id)
		case 2, 3:
			b.Pos = p.anywhere()
			b.Ride.ID, b.Ride.Life = 0, 0
			s.Teleport(id)
			p.jumped[id] = true
		case 4: // the oldest carries others
			if id != p.wanderer[0] {
				b.Pos, b.Ride = [2]float32{10, 0}, scene.RefTo[second.Body](s, p.wanderer[0])
			}
		case 5, 6:
			for seat := range s.Players() {
				if p.chance(40) {
					seat.Control(id)
				}
			}
		case 7, 8, 9:
			if owner := s.Owner(id); owner != nil {
				owner.Release(id)
			}
		}
	}
	if p.chance(5) {
		s.Broadcast(&second.News{})
	}
}

func (p *place) remove(id scene.ID) {
	p.removed[id] = p.factOf(id)
	p.wanderer = slices.DeleteFunc(p.wanderer, func(other scene.ID) bool { return other == id })
	p.scene.Remove(id)
}

func (p *place) emit(id scene.ID) {
	serial := uint32(len(p.emitted))
	p.emitted = append(p.emitted, emission{p, id, p.scene.Tick()})
	if serial%2 == 0 {
		p.scene.Emit(id, &second.Sure{Serial: serial})
	} else {
		p.scene.Emit(id, &second.Maybe{Serial: serial})
	}
}

// factOf also marks an entity with the tick, if it has changed.
func (p *place) factOf(id scene.ID) fact {
	s := p.scene
	f := fact{jumped: p.jumped[id]}
	var changed *uint16
	if b := scene.Get[second.Body](s, id); b != nil {
		b.WireRound()
		f.pos, f.parent, f.secret, changed = b.Pos, b.Ride.ID, b.Secret, &b.Changed
		defer func() { b.Extra = b.Changed }()
	} else {
		shot := scene.Get[second.Shot](s, id)
		shot.WireRound()
		f.pos, changed = shot.Pos, &shot.Changed
	}
	if last, ok := p.history[len(p.history)-1].facts[id]; !ok || last.pos != f.pos || last.parent != f.parent {
		*changed = uint16(s.Tick())
	}
	f.changed = *changed
	world, _ := scene.Position(s, id)
	f.world = [2]float32(world[:2])
	if owner := s.Owner(id); owner != nil {
		f.owner = owner.User()
	}
	return f
}

func (p *place) record() {
	s := p.scene
	now := moment{facts: map[scene.ID]fact{}, eyes: map[string][2]float32{}}
	for id, f := range p.removed {
		f.removed = true
		now.facts[id] = f
	}
	for id := range scene.All[second.Body](s) {
		now.facts[id] = p.factOf(id)
	}
	for id := range scene.All[second.Shot](s) {
		now.facts[id] = p.factOf(id)
	}
	for seat := range s.Players() {
		now.eyes[seat.User()] = now.facts[seat.Controlled()].world
	}
	clear(p.jumped)
	clear(p.removed)
	p.history = append(p.history, now)
}

func distance(a, b [2]float32) float64 { return math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])) }

// allows reports whether a user might be shown an entity at a tick, by the rules that the docs give.
func (p *place) allows(user string, id scene.ID, tick uint64) bool {
	m := p.history[tick]
	eye, seated := m.eyes[user]
	f, exists := m.facts[id]
	if !exists || !seated {
		return false
	}
	if p.seeAll || f.owner == user || distance(eye, f.world) <= sight+margin+0.1 {
		return true
	}
	for child, c := range m.facts {
		if c.parent == id && p.allows(user, child, tick) {
			return true
		}
	}
	// So is the parent of one that is still being drawn to its end.
	for t := tick - min(ghostTicks, tick-1); t <= tick; t++ {
		for child, c := range p.history[t].facts {
			if c.removed && c.parent == id && p.allowsNear(user, child, t) {
				return true
			}
		}
	}
	return false
}

// allowsNear is allows for some tick within a snapshot's interval of one. A removed entity
// stays with those who saw it last, and an event goes to those who see it next.
func (p *place) allowsNear(user string, id scene.ID, tick uint64) bool {
	for t := tick - min(p.interval, tick-1); t <= tick+p.interval && t < uint64(len(p.history)); t++ {
		if p.allows(user, id, t) {
			return true
		}
	}
	// One that was removed between snapshots is judged by where the eye is at the next.
	f := p.history[tick].facts[id]
	for t := tick; f.removed && t <= tick+p.interval && t < uint64(len(p.history)); t++ {
		if eye, seated := p.history[t].eyes[user]; seated && (p.seeAll || distance(eye, f.world) <= sight+margin+10.1) {
			return true
		}
	}
	return false
}

package scene

import (
	"errors"
	"slices"

	"github.com/gamewire/gamewire/game/predict"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/reliable"
)

// ErrAway means that a message was not sent, because the player's connection is down.
var ErrAway = errors.New("scene: the player is not connected just now")

// A Seat is one player in one scene, whether or not its connection is up.
//
// It belongs to the scene's goroutine. Once its player has left it does nothing.
type Seat struct {
	scene     *Scene
	conn      *reliable.Conn // the latest
	link      *link          // nil while the player is away
	spectator bool
	muted     bool
	left      bool

	owned      []ID      // in order; removed ones stay while they are ghosts
	controlled []*entity // in the order that they were given

	// These hold the two lists until they are longer, which saves cache misses in each tick.
	nearOwned      [2]ID
	nearControlled [1]*entity

	camera    *Camera // nil if it sees everything
	ownCamera *Camera // which follows what it controls
	view      seatView

	stats SeatStats
}

// A link is what a seat keeps for one connection's stay in the scene.
type link struct {
	epoch   epoch
	version int // of the schema
	salt    uint64
	ready   bool // the client has had its welcome
	sender  *replicate.Sender

	controlChanged bool
	firstLetter    int // in the outbox, that is meant for it

	aim    packedAim // of the latest input
	inputs predict.Buffer
}

// SeatStats counts what a player has sent.
type SeatStats struct {
	// Inputs are those of its present connection.
	Inputs predict.Stats

	// Malformed counts the inputs and frames that were dropped for breaking the format,
	// or for holding a NaN or an infinity.
	Malformed uint64

	// Ignored counts the messages that were meant for its last room, or came while it was muted.
	Ignored uint64
}

func newSeat(s *Scene, spectator bool) *Seat {
	seat := &Seat{scene: s, spectator: spectator, muted: spectator}
	seat.owned = seat.nearOwned[:0]
	seat.controlled = seat.nearControlled[:0]
	if !s.cfg.Interest.IsZero() {
		seat.ownCamera = s.NewCamera(s.cfg.Interest)
		seat.camera = seat.ownCamera
	}
	return seat
}

// connect begins an epoch.
func (seat *Seat) connect(c *reliable.Conn, flags uint64) {
	s := seat.scene
	s.visits++
	s.byConn[c] = seat
	seat.conn = c
	l := &link{
		epoch:          epoch(s.room.Visit(c) & epochMask),
		version:        s.router.Version(c),
		salt:           s.visits,
		controlChanged: len(seat.controlled) > 0,
		firstLetter:    len(s.outbox.letters),
	}
	if l.version == s.schema.Version() {
		l.sender = s.world.NewSender() // which need not work out what the client lacks
	} else {
		l.sender = s.world.NewSenderAt(l.version)
	}
	inputs, _ := predict.NewBuffer(inputLimits) // they are valid
	l.inputs = *inputs
	seat.link = l
	seat.view.set(nil, false)
	s.outbox.addVersion(l.version)

	if s.history != nil {
		flags |= welcomeRewinds
	}
	cfg := &s.cfg
	w := welcome{room: s.room.ID(), salt: l.salt, flags: flags, period: cfg.Period, hold: cfg.Hold, interval: cfg.Interval, maxEntities: cfg.MaxEntities, name: cfg.Name}
	seat.send(controlChannel, w.append(seat.beginControl(controlWelcome)))
	if s.period != cfg.Period {
		seat.sendPeriod()
	}
}

func (seat *Seat) tell(h hooks[*Seat]) {
	if !seat.spectator {
		h.call(seat)
	}
}

// vacate follows OnLeave.
func (seat *Seat) vacate() {
	for _, id := range seat.owned {
		e := seat.scene.byID[id]
		if e.bound {
			seat.scene.Remove(id)
		}
		e.owner = nil
		e.controlled = false
		e.bound = false
	}
	seat.view.detach()
	seat.left = true
	seat.link = nil
	seat.owned = nil
	seat.controlled = nil
}

// User returns the user that the player's token names, or "" if it has none.
func (seat *Seat) User() string {
	if token := seat.conn.Token(); token != nil {
		return token.User
	}
	return ""
}

// Conn returns the player's latest connection. Give it to Add of a room or a zone to move
// the player, even one who is away. Its UserData is the game's, and follows the player from
// room to room and from connection to connection. Send nothing on it yourself.
func (seat *Seat) Conn() *reliable.Conn { return seat.conn }

// Away reports whether the player's connection is down.
func (seat *Seat) Away() bool { return seat.link == nil }

// Spectator reports whether the player only watches.
func (seat *Seat) Spectator() bool { return seat.spectator }

// Mute says whether to ignore the player's messages, and fail its requests. A spectator is muted at first.
func (seat *Seat) Mute(muted bool) { seat.muted = muted }

// Kick ends the player's connection, and does not hold its seat. OnLeave comes in a later tick.
func (seat *Seat) Kick(reason string) {
	if !seat.left {
		seat.scene.flushTo(seat)
		seat.conn.Close(0, reason)
	}
}

// Stats returns the seat's totals.
func (seat *Seat) Stats() SeatStats {
	stats := seat.stats
	if seat.link != nil {
		stats.Inputs = seat.link.inputs.Stats()
	}
	return stats
}

// Own makes an entity the player's, and nobody else's: the player always sees it, and
// gets its private fields. One that is given to a player in the tick of its spawn is
// removed when that player leaves, unless it has been released or has changed hands.
func (seat *Seat) Own(id ID) { seat.take(id, false) }

// Control is Own, and also has the player's inputs act on the entity, and its client predict it.
func (seat *Seat) Control(id ID) { seat.take(id, true) }

// Release undoes Own and Control.
func (seat *Seat) Release(id ID) {
	if e := seat.scene.alive(id); e != nil && e.owner == seat {
		seat.setControl(e, false)
		seat.drop(e)
	}
}

// Controlled returns the entity that the player has controlled longest, or 0.
func (seat *Seat) Controlled() ID {
	if e := seat.firstControlled(); e != nil {
		return e.id
	}
	return 0
}

func (seat *Seat) firstControlled() *entity {
	for _, e := range seat.controlled {
		if e.removedAt == 0 {
			return e
		}
	}
	return nil
}

var errSpectator = errors.New("a spectator owns and controls nothing")

func (seat *Seat) take(id ID, control bool) {
	s := seat.scene
	e := s.alive(id)
	switch {
	case e == nil || seat.left:
		return
	case seat.spectator:
		s.fault("an entity was not given away", errSpectator)
		return
	case e.owner != seat:
		if e.owner != nil {
			e.owner.Release(id)
		}
		e.owner = seat
		e.bound = e.born == s.tick
		at, _ := slices.BinarySearch(seat.owned, id)
		seat.owned = slices.Insert(seat.owned, at, id)
	}
	seat.setControl(e, control)
}

func (seat *Seat) setControl(e *entity, control bool) {
	if e.controlled == control {
		return
	}
	e.controlled = control
	if control {
		seat.controlled = append(seat.controlled, e)
	} else {
		seat.controlled = slices.DeleteFunc(seat.controlled, func(other *entity) bool { return other == e })
	}
	if seat.link != nil && e.removedAt == 0 {
		seat.link.controlChanged = true
	}
}

func (seat *Seat) drop(e *entity) {
	seat.setControl(e, false)
	at, _ := slices.BinarySearch(seat.owned, e.id)
	seat.owned = slices.Delete(seat.owned, at, at+1)
	e.owner = nil
	e.bound = false
}

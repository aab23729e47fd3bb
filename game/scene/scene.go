package scene

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/game/interest"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/rewind"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/timeline"
	"github.com/gamewire/gamewire/reliable"
)

// A Scene is one room's world and players, on the server.
//
// It belongs to its room's goroutine, which calls all of the game's handlers. Other
// goroutines reach it through Room().Do.
type Scene struct {
	cfg    Config
	schema *message.Schema
	room   *room.Room
	router *message.Router
	beacon timeline.Beacon
	began  time.Time

	tick       uint64        // the one that is being made; between ticks, the next
	sharedTick atomic.Uint64 // the same, for answers from other goroutines
	period     time.Duration // of the last tick

	seats  []*Seat // in the order that they came
	byConn map[*reliable.Conn]*Seat
	visits uint64 // so far, of all seats

	store
	world    *replicate.World
	places   *interest.World              // nil until it is needed
	history  *rewind.History[rewind.Body] // nil until a kind is described
	inputs   inputs
	outbox   outbox
	recorder *recorder // nil unless it has a demo

	onJoin, onSpectate, onLeave, onAway, onBack hooks[*Seat]
	onTick                                      hooks[Tick]

	faults   faultLog
	priority func(ID) float64
	encoding *Seat // whose snapshot is being made
	extra    []ID  // what a seat sees and its camera does not
	packet   []byte
}

type hooks[T any] []func(T)

func (h hooks[T]) call(v T) {
	for _, f := range h {
		f(v)
	}
}

// A Tick is one step of a scene.
type Tick struct {
	Number uint64        // from 1, with none skipped
	Step   time.Duration // Config.Period. On a server that is overloaded ticks come later, and the game runs slower
}

// Room returns the configuration of a room that runs a scene, for Open or NewZone of a
// room.Host. The host's endpoint must be configured by [Transport]. Each room that is
// opened calls setup first, on its own goroutine.
func Room(schema *message.Schema, cfg Config, setup func(*Scene)) (room.Config, error) {
	cfg, err := cfg.withDefaults()
	switch {
	case err != nil:
		return room.Config{}, err
	case schema == nil:
		return room.Config{}, errNoSchema
	case setup == nil:
		return room.Config{}, errors.New("scene: setup is nil; it must give the scene its handlers")
	case !reflect.ValueOf(cfg.Transport).IsZero():
		return room.Config{}, errors.New("scene: only Serve reads Config.Transport; give it to the endpoint, as in ServerConfig.Transport")
	case cfg.Web != nil:
		return room.Config{}, errors.New("scene: only Serve reads Config.Web; give it to the server, as ServerConfig.Web")
	}
	trial, err := newScene(schema, cfg)
	if err == nil {
		err = trial.checkDemo()
	}
	if err != nil {
		return room.Config{}, err
	}
	open := func(r *room.Room) room.Game {
		s, err := newScene(schema, cfg)
		if err == nil {
			err = s.enter(r)
		}
		if err != nil {
			panic(err) // which closes the room, with that error
		}
		setup(s)
		return (*game)(s)
	}
	return room.Config{Name: cfg.Name, New: open, Period: cfg.Period, Capacity: cfg.Capacity, Hold: cfg.Hold, CloseAfter: cfg.CloseAfter}, nil
}

func newScene(schema *message.Schema, cfg Config) (*Scene, error) {
	s := &Scene{cfg: cfg, schema: schema, tick: 1, period: cfg.Period, byConn: map[*reliable.Conn]*Seat{}}
	s.sharedTick.Store(s.tick)
	s.initStore(newKinds(schema))
	s.inputs.init(len(s.kinds.list))
	s.priority = s.weigh
	var err error
	s.world, err = replicate.NewWorld(replicate.Config{Layout: s.kinds.layout, MaxEntities: cfg.MaxEntities, Plain: cfg.Plain, Chain: cfg.Chain})
	if err != nil {
		return nil, err
	}
	places, err := interest.NewWorld(cfg.Index)
	if err == nil && !cfg.Interest.IsZero() {
		s.places = places
		_, err = places.NewViewer(cfg.Interest)
	}
	return s, err
}

func (s *Scene) enter(r *room.Room) (err error) {
	e := r.Endpoint()
	if e.Mode(tickChannel) != reliable.UnreliableSequenced || e.Mode(controlChannel) != reliable.ReliableOrdered {
		return errors.New("scene: the endpoint lacks a scene's channels; configure it with scene.Transport")
	}
	s.room = r
	s.began = e.Now()
	s.recorder = newRecorder(s)
	s.router, err = message.NewServer(e, message.Config{Schema: s.schema, Logger: s.cfg.Logger, Send: s.sendAnswer})
	return err
}

// Room returns the room that the scene runs in.
func (s *Scene) Room() *room.Room { return s.room }

// Tick returns the number of the tick that is being made, or else of the next.
func (s *Scene) Tick() uint64 { return s.tick }

// Now returns the game's time, which grows by Config.Period each tick.
func (s *Scene) Now() time.Time { return s.began.Add(time.Duration(s.tick) * s.cfg.Period) }

// OnTick has f called in each tick, after the players' inputs.
func (s *Scene) OnTick(f func(Tick)) { s.onTick = append(s.onTick, f) }

// OnJoin has f called once for each player who enters, however often its connection drops.
func (s *Scene) OnJoin(f func(*Seat)) { s.onJoin = append(s.onJoin, f) }

// OnSpectate lets spectators in, and has f called for each. Without it they are refused.
// The other hooks are for players only.
func (s *Scene) OnSpectate(f func(*Seat)) { s.onSpectate = append(s.onSpectate, f) }

// OnAway has f called when a player's connection is lost. Its entities stay, and
// OnBack or OnLeave follows within Config.Hold.
func (s *Scene) OnAway(f func(*Seat)) { s.onAway = append(s.onAway, f) }

// OnBack has f called when a player returns. It has missed the messages since a little
// before OnAway, and may have been relaunched, so tell it again what it must know.
func (s *Scene) OnBack(f func(*Seat)) { s.onBack = append(s.onBack, f) }

// OnLeave has f called when a player quits, moves to another room, or stays away too
// long. The entities that were spawned for it are then removed; see [Seat.Own].
func (s *Scene) OnLeave(f func(*Seat)) { s.onLeave = append(s.onLeave, f) }

// Players yields the seats that are not spectators', those who are away included, in the order that they came.
func (s *Scene) Players() iter.Seq[*Seat] { return s.seatsThat(false) }

// Spectators yields the others.
func (s *Scene) Spectators() iter.Seq[*Seat] { return s.seatsThat(true) }

func (s *Scene) seatsThat(spectate bool) iter.Seq[*Seat] {
	return func(yield func(*Seat) bool) {
		for _, seat := range s.seats {
			if seat.spectator == spectate && !yield(seat) {
				return
			}
		}
	}
}

// A game is a Scene as its room sees it.
type game Scene

func spectates(c *reliable.Conn) bool {
	data := c.Data()
	return len(data) > 0 && data[0]&spectatorFlag != 0
}

func (g *game) Join(c *reliable.Conn) {
	s := (*Scene)(g)
	spectator := spectates(c)
	if spectator && len(s.onSpectate) == 0 {
		c.Close(0, "this room takes no spectators")
		return
	}
	seat := newSeat(s, spectator)
	s.seats = append(s.seats, seat)
	seat.connect(c, 0)
	if spectator {
		s.onSpectate.call(seat)
	} else {
		s.onJoin.call(seat)
	}
}

func (g *game) Away(c *reliable.Conn, _ error) {
	if seat := g.byConn[c]; seat != nil {
		seat.link = nil
		seat.tell(g.onAway)
	}
}

func (g *game) Back(old, c *reliable.Conn) {
	switch seat := g.byConn[old]; {
	case seat == nil || seat.spectator != spectates(c):
		g.Leave(old, nil)
		g.Join(c)
	default:
		delete(g.byConn, old)
		seat.connect(c, welcomeBack)
		seat.tell(g.onBack)
	}
}

func (g *game) Leave(c *reliable.Conn, _ error) {
	s := (*Scene)(g)
	seat := s.byConn[c]
	if seat == nil {
		return
	}
	seat.tell(s.onLeave)
	s.flushTo(seat)
	seat.vacate()
	delete(s.byConn, c)
	s.seats = slices.DeleteFunc(s.seats, func(other *Seat) bool { return other == seat })
}

func (g *game) Handle(ev reliable.Event) {
	if seat := g.byConn[ev.Conn]; seat != nil && seat.link != nil {
		seat.handle(ev)
	}
}

func (g *game) Tick(t room.Tick) {
	s := (*Scene)(g)
	s.beacon.Tick(t.Due, t.Number, t.Period)
	if t.Period != s.period {
		s.period = t.Period
		for _, seat := range s.seats {
			seat.sendPeriod()
		}
	}
	s.applyInputs(t.Due)
	s.onTick.call(Tick{Number: t.Number, Step: s.cfg.Period})
	s.commit()
	// Rooms take turns, so that they do not all send in one tick.
	if (s.tick+s.room.ID())%uint64(s.cfg.Interval) == 0 {
		s.sendSnapshots()
		s.recorder.record()
		s.buryGhosts()
	}
	s.tick++
	s.sharedTick.Store(s.tick)
}

// logPause is how long a mistake of the game's is not logged again.
const logPause = 10 * time.Second

// A faultLog knows when each sort of mistake was last logged.
type faultLog map[string]time.Time

// fault logs a mistake that the game cannot be told of by an error.
func (s *Scene) fault(what string, err error) {
	if last, ok := s.faults[what]; ok && s.Now().Sub(last) < logPause {
		return
	}
	if s.faults == nil {
		s.faults = faultLog{}
	}
	s.faults[what] = s.Now()
	s.cfg.Logger.Error("scene: "+what, "in", fmt.Sprintf("room %d (%s)", s.room.ID(), s.cfg.Name), "err", err)
}

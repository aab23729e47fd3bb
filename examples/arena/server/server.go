// Package server is the arena's game server: a garage, and as many battles as
// its players fill. Each is a scene.
package server

import (
	"cmp"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/reliable"
)

// Config sets up a [Server].
type Config struct {
	// Battle is how long a battle lasts. Zero means three minutes.
	Battle time.Duration

	// Interval and Plain are as in scene.Config, for battles.
	Interval int
	Plain    bool

	// Seat may refuse a player. It is asked on each way into the garage. It,
	// OnClosed and OnTick are as in room.HostConfig, and each may be nil.
	Seat     func(c *reliable.Conn) error
	OnClosed func(c *reliable.Conn, reason error)
	OnTick   func(took time.Duration, late bool)

	// Report hears of what no honest client does, and OnAway of each lost connection. Each may be nil.
	Report func(user, signal string)
	OnAway func(*scene.Seat)
}

// A Server is the game on one endpoint, which must demand tokens: a token's
// user is the player's name. Run or Step its Host.
type Server struct {
	Host *room.Host

	cfg     Config
	garages *room.Zone
	battles matchmaker

	mu       sync.Mutex
	accounts map[string]*account // by user

	// Ticks read these with no lock. They are replaced under mu, and never changed in place.
	tuning   atomic.Pointer[proto.Tuning]
	watchers atomic.Pointer[[]*watcher]
}

// A player is a connection's UserData. It belongs to the scene that the player is in.
type player struct {
	account     *account
	shownLocker *proto.Locker // the entity in this scene, or nil
	class       proto.Class
	chatter     time.Time // when the player will have been quiet for long enough
	fighter     *fighter  // nil outside a battle
}

func playerOf(seat *scene.Seat) *player { return seat.Conn().UserData().(*player) }

// New returns a server with no players, on an endpoint that scene.Transport has configured.
func New(e *reliable.Endpoint, cfg Config) (s *Server, err error) {
	cfg.Battle = cmp.Or(cfg.Battle, 3*time.Minute)
	if cfg.Battle < time.Second || cfg.Battle > 24*time.Hour {
		return nil, errors.New("a battle must last from a second to a day")
	}
	s = &Server{cfg: cfg, accounts: map[string]*account{}}
	s.tuning.Store(&rules.DefaultTuning)
	s.watchers.Store(new([]*watcher))
	if s.Host, err = room.NewHost(e, room.HostConfig{Place: s.place, OnClosed: cfg.OnClosed, OnTick: cfg.OnTick}); err != nil {
		return nil, err
	}
	s.battles.host = s.Host
	s.battles.cfg, err = s.configure(s.setUpBattle, scene.Config{
		Name: proto.BattleName, Period: rules.Period, Capacity: rules.Seats, CloseAfter: time.Second,
		Interval: cfg.Interval, Plain: cfg.Plain,
	})
	if err != nil {
		return nil, err
	}
	// Chat goes to everyone in a garage, so a crowd is split over several. Nothing moves there.
	garage, err := s.configure(s.setUpGarage, scene.Config{
		Name: proto.GarageName, Period: 100 * time.Millisecond, Capacity: 100, CloseAfter: 10 * time.Second, Plain: true,
	})
	if err != nil {
		return nil, err
	}
	s.garages, err = s.Host.NewZone(garage, 0)
	return s, err
}

// configure adds what all of the arena's scenes have.
func (s *Server) configure(setUp func(*scene.Scene), cfg scene.Config) (room.Config, error) {
	return scene.Room(proto.Schema, cfg, func(opened *scene.Scene) {
		if s.cfg.OnAway != nil {
			opened.OnAway(s.cfg.OnAway)
		}
		passOnChat(opened)
		serveLockers(opened)
		setUp(opened)
	})
}

// place is asked about each newcomer, and each player whose battle has ended.
func (s *Server) place(c *reliable.Conn) error {
	if c.Token() == nil {
		return errors.New("the endpoint must have TokenKeys")
	}
	if s.cfg.Seat != nil {
		if err := s.cfg.Seat(c); err != nil {
			return err
		}
	}
	if c.UserData() == nil {
		c.SetUserData(&player{account: s.account(c.Token().User)})
	}
	_, err := s.garages.Add(c)
	return err
}

func (s *Server) report(seat *scene.Seat, signal string) {
	if s.cfg.Report != nil {
		s.cfg.Report(seat.User(), signal)
	}
}

// send sends a message that a player who is away can do without.
func send(seat *scene.Seat, m message.Message) {
	if err := seat.Send(m); err != nil && !errors.Is(err, scene.ErrAway) {
		slog.Error("sending failed", "err", err)
	}
}

// grant and refuse ignore an answer's error, which means that the player has gone.
func grant(reply message.Reply[proto.Done]) { _ = reply.Send(&proto.Done{}) }

func refuse(reply message.Reply[proto.Done], reason string) { _ = reply.Fail(0, reason) }

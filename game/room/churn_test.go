package room_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

const (
	churnUsers    = 8
	churnCapacity = 3
	churnHold     = 2 * time.Second
)

// A churn is a host whose games check the order of every call that they get.
type churn struct {
	*testing.T
	dice    *rand.Rand
	net     *netsim.Network
	advance func(time.Duration)
	config  reliable.Config
	signer  reliable.TokenSigner
	srv     *reliable.Endpoint
	host    *room.Host
	apps    [churnUsers]app
	ports   int

	mu     sync.Mutex
	rooms  [4]*room.Room
	seats  map[reliable.Seat]*record
	order  []*record
	counts map[string]int
}

// A record is what the games have been told of one seat.
type record struct {
	conn   *reliable.Conn
	in     *strict
	away   bool
	closed bool
	visits uint64
}

// A strict game is no Holder, and a strictHolder is.
type (
	strict struct {
		*churn
		room    *room.Room
		players int
	}
	strictHolder struct{ *strict }
)

// check calls f with a connection's record.
func (w *churn) check(call string, c *reliable.Conn, f func(*record)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counts[call]++
	s := w.seats[c.Seat()]
	if s == nil {
		assert.Equal(w, "Place", call)
		s = &record{conn: c}
		c.SetUserData(s)
		w.seats[c.Seat()] = s
		w.order = append(w.order, s)
	}
	assert.False(w, s.closed, "%s after OnClosed", call)
	assert.True(w, c.UserData() == s, "%s with another's UserData", call)
	if s.in == nil && s.conn != c {
		s.conn = c
		s.visits = 0
	}
	f(s)
}

func (g *strict) Join(c *reliable.Conn) {
	visit := g.room.Visit(c)
	g.check("Join", c, func(s *record) {
		assert.True(g, s.in == nil, "Join before Leave")
		s.in = g
		s.away = false
		s.visits++
		assert.Equal(g, s.visits, visit)
		g.players++
		assert.LessOrEqual(g, g.players, churnCapacity)
	})
}

func (g *strict) Leave(c *reliable.Conn, _ error) {
	g.check("Leave", c, func(s *record) {
		assert.True(g, s.in == g && s.conn == c, "Leave without Join")
		s.in = nil
		g.players--
	})
}

func (g *strict) Handle(ev reliable.Event) {
	g.check("Handle", ev.Conn, func(s *record) {
		assert.True(g, s.in == g && s.conn == ev.Conn && !s.away, "%v of a player who is not here", ev.Kind)
	})
}

func (g *strict) Tick(room.Tick) { assert.LessOrEqual(g, g.room.Status().Players, churnCapacity) }

func (g strictHolder) Away(c *reliable.Conn, _ error) {
	g.check("Away", c, func(s *record) {
		assert.True(g, s.in == g.strict && s.conn == c && !s.away, "Away of a player who is not here")
		s.away = true
	})
}

func (g strictHolder) Back(old, c *reliable.Conn) {
	assert.EqualValues(g, 1, g.room.Visit(c))
	g.check("Back", c, func(s *record) {
		assert.True(g, s.in == g.strict && s.conn == old && s.away, "Back without Away")
		s.conn = c
		s.away = false
		s.visits = 1
	})
}

func newChurn(t *testing.T, n *netsim.Network, seed uint64) *churn {
	w := &churn{
		T: t, net: n, dice: rand.New(rand.NewPCG(seed, 0)), signer: reliable.TokenSigner{1},
		config: reliable.Config{Timeout: time.Second}, seats: map[reliable.Seat]*record{}, counts: map[string]int{},
	}
	cfg := w.config
	if seed%2 == 0 {
		cfg.TokenKeys = []reliable.TokenKey{w.signer.Public()}
	}
	w.srv = must(reliable.NewServer(must(n.Listen("127.0.0.1:4000")), cfg))
	t.Cleanup(func() { w.srv.Close() })
	w.host = must(room.NewHost(w.srv, room.HostConfig{
		Place: w.place,
		OnClosed: func(c *reliable.Conn, _ error) {
			w.check("OnClosed", c, func(s *record) {
				assert.True(t, s.in == nil, "OnClosed before Leave")
				s.closed = true
			})
		},
		Logger: slog.New(slog.DiscardHandler),
	}))
	for i := range w.rooms {
		w.open(i)
	}
	return w
}

func (w *churn) place(c *reliable.Conn) (err error) {
	var rooms [4]*room.Room
	w.check("Place", c, func(s *record) {
		assert.True(w, s.in == nil, "Place before Leave")
		rooms = w.rooms
	})
	for _, r := range rooms {
		if err = r.Add(c); err == nil {
			break
		}
	}
	return err
}

// open fills a slot with a room. The last one's game is no Holder.
func (w *churn) open(slot int) {
	period := time.Duration(20+60*slot) * time.Millisecond
	r := must(w.host.Open(room.Config{Capacity: churnCapacity, Hold: churnHold, Period: period, New: func(r *room.Room) room.Game {
		game := &strict{churn: w, room: r}
		if slot == len(w.rooms)-1 {
			return game
		}
		return strictHolder{game}
	}}))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rooms[slot] = r
}

// relaunch kills a user's app, and starts another.
func (w *churn) relaunch(user int) {
	w.kill(user)
	opts := reliable.ConnectOptions{ServerKey: w.srv.PublicKey()}
	if w.dice.IntN(5) > 0 {
		opts.Ticket = reliable.Ticket{1, byte(user)}
	}
	if w.dice.IntN(3) > 0 {
		opts.Token = must(w.signer.Issue(reliable.Token{User: fmt.Sprint(user), Server: w.srv.PublicKey(), Expires: w.srv.Now().Add(time.Hour)}))
	}
	w.ports += w.dice.IntN(2)
	socket := must(w.net.Listen(fmt.Sprintf("127.0.1.%d:%d", 1+user, 1+w.ports)))
	e := must(reliable.NewClient(socket, w.config))
	w.apps[user] = app{&client{e: e, Conn: must(e.Connect("127.0.0.1:4000", opts))}, socket}
	if err := w.apps[user].Send(0, []byte("hello")); err != nil {
		assert.ErrorIs(w, err, reliable.ErrClosed) // with goroutines and no delay, it may have been refused already
	}
}

func (w *churn) kill(user int) {
	if a := w.apps[user]; a.client != nil {
		a.kill()
		w.apps[user] = app{}
	}
}

// someone returns the connection that the games last knew a random player by, or nil.
func (w *churn) someone() *reliable.Conn {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.order = slices.DeleteFunc(w.order, func(s *record) bool { return s.closed })
	if len(w.order) == 0 {
		return nil
	}
	return w.order[w.dice.IntN(len(w.order))].conn
}

func (w *churn) run() {
	for range 600 {
		user, slot, c := w.dice.IntN(churnUsers), w.dice.IntN(len(w.rooms)), w.someone()
		switch roll := w.dice.IntN(20); {
		case roll < 6:
			w.relaunch(user)
		case roll < 10:
			w.kill(user)
		case roll < 11 && w.apps[user].client != nil:
			w.apps[user].Close(0, "")
		case roll < 12 && c != nil:
			c.Close(0, "kicked")
		case roll < 13:
			w.rooms[slot].Close()
			w.open(slot)
		case c != nil:
			_ = w.rooms[slot].Add(c) // it may be full
		}
		w.advance([]time.Duration{0, 3, 30, 300}[w.dice.IntN(4)] * time.Millisecond)
	}
	for user := range w.apps {
		w.kill(user)
	}
	w.advance(2*w.config.Timeout + 2*churnHold)

	for _, r := range w.rooms {
		assert.NoError(w, r.Err())
		assert.Zero(w, r.Status().Players)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for seat, s := range w.seats {
		assert.True(w, s.closed && !seat.Held(), "a seat outlived its hold")
	}
	assert.Equal(w, w.counts["Join"], w.counts["Leave"])
	assert.Positive(w, w.counts["Back"])
	assert.Greater(w, w.counts["Away"], w.counts["Back"])
}

func TestSeatsStayConsistentThroughChurn(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("stepped, seed ", seed), func(t *testing.T) {
			w := newChurn(t, netsim.New(seed), seed)
			w.advance = w.net.Advance
			w.net.Every(10*time.Millisecond, w.host.Step)
			w.run()
		})
		t.Run(fmt.Sprint("threaded, seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newChurn(t, netsim.NewRealTime(seed), seed)
				w.advance = time.Sleep
				ctx, cancel := context.WithCancel(t.Context())
				var wg sync.WaitGroup
				wg.Go(func() { assert.NoError(t, w.host.Run(ctx)) })
				defer wg.Wait()
				defer cancel()
				w.run()
			})
		})
	}
}

package reliable_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

// clientAt makes a client at an address of the test's choice.
func (w *world) clientAt(address string) *node {
	sock, err := w.Listen(address)
	require.NoError(w.t, err)
	require.NoError(w.t, sock.SetLinks(rtt40, rtt40))
	e, err := reliable.NewClient(sock, reliable.Config{})
	require.NoError(w.t, err)
	return &node{Endpoint: e, sock: sock}
}

func TestOneHostLeavesSeatsForTheRest(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cfg          reliable.Config
		hog          string
		dials, seats int
	}{
		"a quarter":           {reliable.Config{MaxConns: 200}, "192.0.2.1:%d", 200, 50},
		"an IPv6 /64":         {reliable.Config{MaxConns: 200}, "[2001:db8::%d]:1", 200, 50},
		"never fewer than 32": {reliable.Config{MaxConns: 40}, "192.0.2.1:%d", 40, 32},
		"as it is set":        {reliable.Config{MaxConnsPerAddress: 5}, "192.0.2.1:%d", 20, 5},
		"lifted":              {reliable.Config{MaxConns: 61, MaxConnsPerAddress: -1}, "192.0.2.1:%d", 60, 60},
		"loopback is exempt":  {reliable.Config{MaxConns: 61}, "127.0.0.1:%d", 60, 60},
		"with few handshakes": {reliable.Config{MaxConns: 200, MaxHandshakes: 40}, "192.0.2.1:%d", 100, 50},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1)
			srv := w.server(c.cfg)
			if c.hog[0] == '[' {
				sock, err := w.Listen("[2001:db8:1::1]:4000")
				require.NoError(t, err)
				srv.Endpoint, err = reliable.NewServer(sock, c.cfg)
				require.NoError(t, err)
			}
			var conns []*reliable.Conn
			for i := range c.dials {
				conns = append(conns, w.dial(w.clientAt(fmt.Sprintf(c.hog, i+1)), srv))
			}
			w.Advance(8 * time.Second)
			refused := slices.DeleteFunc(conns, func(c *reliable.Conn) bool { return !errors.Is(c.Err(), reliable.ErrAddressLimit) })
			assert.Equal(t, c.seats, srv.Stats().Conns)
			assert.Len(t, refused, c.dials-c.seats)
			assert.EqualValues(t, len(refused), srv.Stats().RefusedAddressLimit)

			honest := "198.51.100.1:1"
			if c.hog[0] == '[' {
				honest = "[2001:db8:2::1]:1"
			}
			w.connect(w.clientAt(honest), srv)
		})
	}
}

func TestAUserKeepsOnlyItsNewestConnections(t *testing.T) {
	t.Parallel()
	for setting, kept := range map[int]int{0: 4, 1: 1, -1: 10} {
		w := newWorld(t, 1)
		cfg := guarded()
		cfg.MaxConnsPerUser = setting
		srv, cli := w.server(cfg), w.client(reliable.Config{}, rtt40)
		var conns []*reliable.Conn
		for range 10 {
			conn, err := cli.Connect(srv.LocalAddr().String(), w.ticket(backend, srv))
			require.NoError(t, err)
			conns = append(conns, conn)
			w.Advance(time.Second)
		}
		for _, conn := range conns[:10-kept] {
			assert.ErrorIs(t, conn.Err(), reliable.ErrUserLimit)
			assert.ErrorIs(t, conn.Err(), reliable.ErrReplaced)
		}
		for _, ev := range srv.take(reliable.Closed) {
			assert.ErrorIs(t, ev.Err, reliable.ErrUserLimit)
		}
		assert.Equal(t, kept, srv.Stats().Conns)
		assert.EqualValues(t, 10-kept, srv.Stats().ClosedUserLimit)
	}
}

func TestARelaunchedUserGetsItsSeatOnAFullServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	cfg := guarded()
	cfg.MaxConns = 2
	srv := w.server(cfg)
	login := func(user string) *reliable.Conn {
		token, err := backend.Issue(reliable.Token{User: user, Server: srv.PublicKey(), Expires: w.Now().Add(time.Minute)})
		require.NoError(t, err)
		options := reliable.ConnectOptions{ServerKey: srv.PublicKey(), Token: token}
		conn, err := w.client(reliable.Config{}, rtt40).Connect(srv.LocalAddr().String(), options)
		require.NoError(t, err)
		w.Advance(time.Second)
		return conn
	}
	bob, old := login("bob"), login("ann")
	assert.ErrorIs(t, login("eve").Err(), reliable.ErrServerFull)
	assert.ErrorIs(t, login("").Err(), reliable.ErrServerFull)
	assert.NoError(t, login("ann").Err())
	assert.ErrorIs(t, old.Err(), reliable.ErrReplaced)
	assert.NoError(t, bob.Err())
	assert.Equal(t, 2, srv.Stats().Conns)
}

func TestARecordedInitFromAnotherAddressNeverReachesAdmit(t *testing.T) {
	t.Parallel()
	p, admits := &pair{world: newWorld(t, 1)}, 0
	p.srv = p.server(reliable.Config{MaxConns: 2, Admit: func(reliable.Request) error { admits++; return nil }})
	p.cli = p.client(reliable.Config{}, rtt40)
	packets := p.record()
	p.up, p.down = p.connect(p.cli, p.srv)
	p.Filter(nil)
	hello, init := (*packets)[0].Data, (*packets)[2].Data
	require.EqualValues(t, typeInit, init[0])

	observer, buf := p.socket(), make([]byte, 1500)
	for _, wait := range []time.Duration{0, 3 * time.Second, time.Minute, 8 * time.Minute} {
		p.Advance(wait)
		p.inject(observer, p.srv.addr(), hello)
		p.Advance(ms)
		_, _, _, _ = observer.Receive(buf)
		require.EqualValues(t, typeReply, buf[0])
		p.inject(observer, p.srv.addr(), slices.Concat(init[:4], buf[33:53], init[24:])) // with a cookie of its own
		p.Advance(ms)
		_, _, _, _ = observer.Receive(buf)
		require.Equal(t, 1, admits, "after %v", wait)

		other, _ := p.connect(p.client(reliable.Config{}, rtt40), p.srv) // the last seat is free
		other.Abort(0, "")
		admits--
	}
	assert.Zero(t, p.srv.Stats().DroppedForged)
	assert.EqualValues(t, 2, p.srv.Stats().DroppedReplayed)
	p.converse()
}

package reliable_test

import (
	"errors"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/internal/fallback"
)

// A webGame is a client with a web address and its server, which send each other numbered
// messages in every tick: ordered ones on channel 0, and state on channel 1.
type webGame struct {
	*pair
	seed uint64
	rtt  time.Duration

	drop      func(p netsim.Packet, up bool) bool // of UDP; nil passes all
	webServer *node                               // where sockets lead
	refuse    error                               // what opening one comes to
	hang      bool                                // they never open
	lines     []*simulatedLine

	silent   [2]bool // the client, the server
	ordered  bool
	sent     [2]int
	received [2]int
	heardAt  [2]time.Time
	longest  time.Duration // wait for state, on either side, during the last play
	moves    int           // of the client, between carriers
	onWeb    bool
}

type webAddr struct{}

func (webAddr) Network() string { return "websocket" }
func (webAddr) String() string  { return "https://game.test/gamewire" }

var errSocketClosed = errors.New("the socket was closed")

func dropAll(netsim.Packet, bool) bool       { return true }
func dropUp(_ netsim.Packet, up bool) bool   { return up }
func dropDown(_ netsim.Packet, up bool) bool { return !up }

func webGameConfig() reliable.Config {
	cfg := channels(reliable.ReliableOrdered, reliable.Unreliable)
	cfg.Logger = slog.New(slog.DiscardHandler)
	cfg.Key = reliable.PrivateKey{1}
	return cfg
}

func newWebGame(t *testing.T, seed uint64, rtt time.Duration, loss float64) *webGame {
	w := newWorld(t, seed)
	g := &webGame{pair: &pair{world: w, srv: w.server(webGameConfig())}, seed: seed, rtt: rtt, ordered: true}
	g.cli = w.client(webGameConfig(), netsim.Link{Delay: rtt / 2, Loss: loss})
	g.webServer = g.srv
	client := g.cli.LocalAddr().(*net.UDPAddr).AddrPort()
	w.Filter(func(p netsim.Packet) bool {
		return g.drop == nil || p.From != client && p.To != client || !g.drop(p, p.From == client)
	})
	return g
}

func (g *webGame) dialTo(address string) {
	var err error
	g.up, err = g.cli.ConnectWithLines(address, g.srv.PublicKey(), webAddr{}, g.openLine)
	require.NoError(g.t, err)
}

// join dials, and returns how long it was until both sides had the other's first message.
func (g *webGame) join() time.Duration {
	if g.up == nil {
		g.dialTo(g.srv.LocalAddr().String())
	}
	took := g.until(func() bool { return g.received[0] > 0 && g.received[1] > 0 })
	g.moves = 0
	return took
}

func (g *webGame) tick() {
	g.t.Helper()
	for side, n := range []*node{g.cli, g.srv} {
		for ev := range n.Poll() {
			require.NotEqual(g.t, reliable.Closed, ev.Kind, "side %d: %v", side, ev.Err)
			switch {
			case ev.Kind == reliable.Connected && side == 1:
				g.down = ev.Conn
			case ev.Kind != reliable.Message:
			case ev.Channel == 0:
				require.Equal(g.t, numbered(g.received[side], 40), ev.Data)
				g.received[side]++
			default:
				g.heardAt[side] = g.Now()
			}
		}
		if conn := []*reliable.Conn{g.up, g.down}[side]; conn != nil && !g.silent[side] {
			if g.ordered {
				require.NoError(g.t, conn.Send(0, numbered(g.sent[side], 40)))
				g.sent[side]++
			}
			require.NoError(g.t, conn.Send(1, make([]byte, 100)))
			n.Flush()
		}
		if !g.silent[1-side] && !g.heardAt[side].IsZero() {
			g.longest = max(g.longest, g.Now().Sub(g.heardAt[side]))
		}
	}
	g.noteMove()
	g.Advance(gameTick)
}

func (g *webGame) noteMove() {
	if onWeb := g.up.Peer() == (webAddr{}); onWeb != g.onWeb {
		g.onWeb = onWeb
		g.moves++
	}
}

const gameTick = 25 * ms

// play returns the longest that either side went without state.
func (g *webGame) play(d time.Duration) time.Duration {
	g.t.Helper()
	g.longest = 0
	for range d / gameTick {
		g.tick()
	}
	return g.longest
}

func (g *webGame) until(cond func() bool) time.Duration {
	g.t.Helper()
	began := g.Now()
	for !cond() {
		require.Less(g.t, g.Now().Sub(began), 2*time.Minute)
		g.tick()
	}
	return g.Now().Sub(began)
}

func (g *webGame) serverOnUDP() bool { return g.down.Peer().String() == g.cli.LocalAddr().String() }

// settle requires every ordered message to arrive.
func (g *webGame) settle() {
	g.t.Helper()
	g.silent = [2]bool{true, true}
	g.until(func() bool { return g.received == [2]int{g.sent[1], g.sent[0]} })
}

func (g *webGame) openLines() (n int) {
	for _, l := range g.lines {
		if !l.closed {
			n++
		}
	}
	return n
}

func (g *webGame) line() *simulatedLine { return g.lines[len(g.lines)-1] }

// A simulatedLine is a client's end of a tcpPath.
type simulatedLine struct {
	*tcpPath
	own    *netsim.Socket
	events fallback.Events
	closed bool
}

// openLine takes three round trips, for TCP, TLS and the upgrade.
func (g *webGame) openLine(events fallback.Events) fallback.Line {
	l := &simulatedLine{tcpPath: g.tcpPath(g.webServer, g.seed, g.rtt, 1_000_000), own: g.socket(), events: events}
	g.lines = append(g.lines, l)
	if g.hang {
		return l
	}
	opened := false
	buf := make([]byte, 2048)
	l.own.OnStep(func() {
		switch {
		case opened || l.closed:
		case g.refuse != nil:
			events.Failed(g.refuse)
		default:
			opened = true
			events.Opened()
		}
		for n, _, _, ok := l.own.Receive(buf); ok && !l.closed; n, _, _, ok = l.own.Receive(buf) {
			events.Received(buf[:n])
		}
	})
	l.own.StepAt(g.Now().Add(3 * g.rtt))
	return l
}

func (l *simulatedLine) Post(datagram []byte) bool {
	_, err := l.own.WriteTo(datagram, l.sock.LocalAddr())
	return err == nil
}

func (l *simulatedLine) Close() { l.closed = true }

// cut closes the socket from afar, and loses what is on its way.
func (l *simulatedLine) cut() {
	l.reroute(l.server)
	l.events.Failed(errSocketClosed)
}

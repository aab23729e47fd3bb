package room_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A venue is a world whose server may demand tokens, and whose match has one seat.
type venue struct {
	*world
	signer  *reliable.TokenSigner
	match   *room.Room
	advance func(time.Duration)
	issued  int
}

func newVenue(t *testing.T, n *netsim.Network, tokens bool) *venue {
	v := &venue{world: &world{T: t, net: n}}
	cfg := transport
	if tokens {
		v.signer = new(reliable.GenerateTokenSigner())
		cfg.TokenKeys = []reliable.TokenKey{v.signer.Public()}
	}
	v.srv = must(reliable.NewServer(must(n.Listen("127.0.0.1:4000")), cfg))
	t.Cleanup(func() { v.srv.Close() })
	v.place = func(c *reliable.Conn) error { return v.match.Add(c) }
	v.host = must(room.NewHost(v.srv, room.HostConfig{
		Place:    func(c *reliable.Conn) error { return v.place(c) },
		OnClosed: func(c *reliable.Conn, _ error) { v.note("closed %s", nameOf(c)) },
		Logger:   slog.New(slog.DiscardHandler),
	}))
	v.match = v.open(room.Config{Name: "match", Capacity: 1}, script{})
	return v
}

func steppedVenue(t *testing.T, tokens bool) *venue {
	v := newVenue(t, netsim.New(1), tokens)
	v.advance = v.net.Advance
	v.net.Every(10*time.Millisecond, v.host.Step)
	return v
}

// inBothModes runs a test with Step, and then with Run.
func inBothModes(t *testing.T, tokens bool, test func(*venue)) {
	test(steppedVenue(t, tokens))
	synctest.Test(t, func(t *testing.T) {
		v := newVenue(t, netsim.NewRealTime(1), tokens)
		v.advance = time.Sleep
		ctx, cancel := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		wg.Go(func() { assert.NoError(t, v.host.Run(ctx)) })
		defer wg.Wait()
		defer cancel()
		test(v)
	})
}

// token returns a fresh token, or nil if the server wants none.
func (v *venue) token(user string) []byte {
	if v.signer == nil {
		return nil
	}
	v.issued++
	return must(v.signer.Issue(reliable.Token{
		User: user, Server: v.srv.PublicKey(), Expires: v.srv.Now().Add(time.Hour), Data: []byte{byte(v.issued)},
	}))
}

// An app is a running client, which says hello as soon as it can.
type app struct {
	*client
	socket *netsim.Socket
}

func (v *venue) launch(name string, token []byte) app {
	return v.launchWith(name, reliable.ConnectOptions{Token: token})
}

func (v *venue) launchWith(name string, opts reliable.ConnectOptions) app {
	opts.ServerKey = v.srv.PublicKey()
	socket := must(v.net.Listen(fmt.Sprint("127.0.0.2:", 5000+int(name[0]))))
	e := must(reliable.NewClient(socket, transport))
	v.Cleanup(func() { e.Close() })
	conn := must(e.Connect("127.0.0.1:4000", opts))
	a := app{&client{w: v.world, e: e, Conn: conn}, socket}
	a.say("hello")
	return a
}

// kill ends an app without a word to the server.
func (a app) kill() {
	a.socket.Outage(time.Hour)
	a.e.Close()
}

func TestARelaunchedPlayerGetsItsSeatInAFullRoom(t *testing.T) {
	for name, c := range map[string]struct {
		tokens, fresh bool
		user, second  string
	}{
		"the same token":              {tokens: true, user: "ann", second: "b"},
		"the same token with no user": {tokens: true, second: "b"},
		"a fresh token":               {tokens: true, fresh: true, user: "ann", second: "b"},
		"the same address":            {second: "a"},
	} {
		for phase := time.Duration(0); phase < 50*time.Millisecond; phase += 7 * time.Millisecond {
			inBothModes(t, c.tokens, func(v *venue) {
				token := v.token(c.user)
				first := v.launch("a", token)
				v.advance(time.Second + phase)
				v.take()
				first.kill()
				if c.fresh {
					token = v.token(c.user)
				}
				second := v.launch(c.second, token)
				v.advance(time.Second)
				want := []string{"match: lose a", "closed a", "match: join " + c.second, "match: " + c.second + " says hello"}
				assert.Equal(t, want, v.take(), "%s, %v into a tick", name, phase)
				assert.NoError(t, second.poll().err, name)
				assert.Equal(t, 1, v.match.Status().Players, name)
			})
		}
	}
}

func TestTheLastOfManyRelaunchesKeepsTheSeatFromAStranger(t *testing.T) {
	inBothModes(t, true, func(v *venue) {
		last := v.launch("a", v.token("ann"))
		v.advance(time.Second)
		var strangers []app
		for i, name := range "bcdefgh" {
			last.kill()
			last = v.launch(string(name), v.token("ann"))
			strangers = append(strangers, v.launch(string(rune('s'+i)), v.token(fmt.Sprint("stranger", i))))
			v.advance(11 * time.Millisecond)
		}
		v.advance(time.Second)
		assert.NoError(t, last.poll().err)
		for _, s := range strangers {
			assert.ErrorContains(t, s.poll().err, "no room")
		}
		events := v.take()
		assert.Equal(t, "match: h says hello", events[len(events)-1])
		present := 0
		for _, e := range events {
			present += len(matching([]string{e}, "join")) - len(matching([]string{e}, ": lose"))
			require.LessOrEqual(t, present, 1, events)
		}
	})
}

func TestAPlayerReclaimsItsSeatFromALobby(t *testing.T) {
	v := steppedVenue(t, true)
	first := v.launch("a", v.token("ann"))
	v.settle()
	lobby := v.open(room.Config{Name: "lobby"}, script{message: func(c *reliable.Conn, _ string) { assert.NoError(t, v.match.Add(c)) }})
	v.place = func(c *reliable.Conn) error { return lobby.Add(c) }
	v.take()
	v.launch("b", v.token("ann"))
	v.settle()
	assert.Equal(t, []string{"match: lose a", "match: join b"}, matching(v.take(), "match"))
	assert.ErrorContains(t, first.poll().err, "a newer connection of this user took the seat")
}

func TestOfAUsersTwoConnectionsTheSilentOneGivesWay(t *testing.T) {
	v := steppedVenue(t, true)
	v.match = v.open(room.Config{Name: "duel", Capacity: 2}, script{})
	desktop := v.launch("a", v.token("ann"))
	v.settle()
	phone := v.launch("b", v.token("ann"))
	v.settle()
	phone.kill()
	v.settle()
	desktop.say("still here")
	v.launch("c", v.token("ann"))
	v.settle()
	assert.Equal(t, []string{"duel: lose b"}, matching(v.take(), ": lose"))
}

func TestTokensWithNoUserTakeNoSeatsFromEachOther(t *testing.T) {
	v := steppedVenue(t, true)
	first := v.launch("a", v.token(""))
	v.settle()
	second := v.launch("b", v.token(""))
	v.settle()
	assert.NoError(t, first.poll().err)
	assert.ErrorContains(t, second.poll().err, "no room")
}

func TestAZoneEndsAUsersOtherConnectionOnlyAsALastResort(t *testing.T) {
	v := steppedVenue(t, true)
	zone := must(v.host.NewZone(v.config(room.Config{Name: "zone", Capacity: 1}, script{}), 2))
	var copies []uint64
	v.place = func(c *reliable.Conn) error {
		r, err := zone.Add(c)
		require.NoError(t, err)
		copies = append(copies, r.ID()-v.match.ID())
		return nil
	}
	token := v.token("ann")
	for i, token := range [][]byte{token, token, v.token("ann"), v.token("ann")} {
		v.launch(string(rune('a'+i)), token)
		v.settle()
	}
	assert.Equal(t, []uint64{1, 1, 2, 1}, copies)
	assert.Equal(t, []string{"zone: lose a", "zone: lose b"}, matching(v.take(), ": lose"))
}

func TestAPlayerWhoseRoomClosesDuringAHandoverIsPlacedAgain(t *testing.T) {
	v := steppedVenue(t, true)
	lobby := v.open(room.Config{Name: "lobby"}, script{})
	v.launch("a", v.token("ann"))
	v.settle()
	v.place = func(c *reliable.Conn) error {
		if v.match.Add(c) != nil {
			return lobby.Add(c)
		}
		v.match.Close()
		return nil
	}
	v.launch("b", v.token("ann"))
	v.settle()
	assert.Equal(t, []string{"lobby: join b", "lobby: b says hello"}, matching(v.take(), "lobby"))
}

// A namedSocket's peers have names, and no IP addresses.
type namedSocket struct{ net.PacketConn }

type peerName struct{ net.Addr }

func (peerName) Network() string  { return "named" }
func (n peerName) String() string { return "peer at " + n.Addr.String() }

func (s namedSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(b)
	return n, peerName{from}, err
}

func (s namedSocket) WriteTo(b []byte, to net.Addr) (int, error) {
	return s.PacketConn.WriteTo(b, to.(peerName).Addr)
}

func TestAStrangerWithNoIPAddressDoesNotTakeARelaunchedPlayersSeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, net: netsim.NewRealTime(1)}
		w.srv = must(reliable.NewServer(namedSocket{must(w.net.Listen("127.0.0.1:4000"))}, transport))
		defer w.srv.Close()
		v := &venue{world: w}
		v.host = must(room.NewHost(v.srv, room.HostConfig{
			Place:  func(c *reliable.Conn) error { return v.match.Add(c) },
			Logger: slog.New(slog.DiscardHandler),
		}))
		v.match = v.open(room.Config{Name: "match", Capacity: 1}, script{})
		play := func() {
			for range 20 {
				v.host.Step()
				time.Sleep(50 * time.Millisecond)
			}
		}
		first := v.launch("a", nil)
		play()

		// The host hears of the stranger first, when the old connection has already been replaced.
		first.kill()
		stranger := v.launch("s", nil)
		time.Sleep(200 * time.Millisecond)
		second := v.launch("a", nil)
		time.Sleep(200 * time.Millisecond)
		play()
		assert.NoError(t, second.poll().err)
		assert.ErrorContains(t, stranger.poll().err, "no room")
	})
}

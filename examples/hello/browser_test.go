package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/hello/game"
	"github.com/gamewire/gamewire/examples/internal/bundle"
	"github.com/gamewire/gamewire/game/scene"
	"github.com/gamewire/gamewire/internal/toolchain"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

const patience = time.Minute

// watchCanvas keeps the players that the page drew in its last frame, as [x, y] in metres.
const watchCanvas = `
	window.drawn = [];
	const { reset, fillRect } = CanvasRenderingContext2D.prototype;
	Object.assign(CanvasRenderingContext2D.prototype, {
		reset() { window.drawn = []; reset.call(this); },
		fillRect(x, y, w, h) { if (h === 1) drawn.push([x + 0.5, y + 0.5]); fillRect.call(this, x, y, w, h); },
	});`

// A guest is what the server knows of a player.
type guest struct {
	game.Player
	id      scene.ID
	carrier string // empty while it is away
	returns int
}

// A site is hello's server on free ports, with its page.
type site struct {
	*testing.T
	*scene.Server
	guests reading[[]guest] // in the order that they joined
}

// A reading is the latest value from another goroutine.
type reading[T any] struct {
	mu    sync.Mutex
	value T
}

func (r *reading[T]) set(value T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.value = value
}

func (r *reading[T]) get() T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.value
}

func serveSite(t *testing.T, address string, transport reliable.Config) *site {
	page, err := bundle.Page("examples/hello/page")
	require.NoError(t, err)
	srv, err := scene.Listen("127.0.0.1:0", game.Schema, scene.ServerConfig{Transport: transport, Web: web.Config{Address: address, Files: page}})
	require.NoError(t, err)
	s := &site{T: t, Server: srv}
	_, err = srv.Open(scene.Config{Hold: patience}, func(sc *scene.Scene) {
		setup(sc)
		s.watch(sc)
	})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = srv.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return s
}

func (s *site) watch(sc *scene.Scene) {
	returns := map[*scene.Seat]int{}
	sc.OnBack(func(seat *scene.Seat) { returns[seat]++ })
	sc.OnTick(func(scene.Tick) {
		var guests []guest
		for seat := range sc.Players() {
			g := guest{Player: *scene.Get[game.Player](sc, seat.Controlled()), id: seat.Controlled(), returns: returns[seat]}
			if !seat.Away() {
				g.carrier = seat.Conn().Peer().Network()
			}
			guests = append(guests, g)
		}
		s.guests.set(guests)
	})
}

func (s *site) url(host string) string {
	return fmt.Sprintf("http://%s:%d", host, s.WebAddr.(*net.TCPAddr).Port)
}

// await returns the guests once a condition holds of them.
func (s *site) await(what string, holds func([]guest) bool) []guest {
	s.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		guests := s.guests.get()
		if holds(guests) {
			return guests
		}
		require.True(s, time.Now().Before(deadline), "%s: the server has %+v", what, guests)
	}
}

func (s *site) awaitCarriers(carriers ...string) []guest {
	s.Helper()
	return s.await(fmt.Sprint("players on ", carriers), func(guests []guest) bool {
		return slices.EqualFunc(guests, carriers, func(g guest, carrier string) bool { return g.carrier == carrier })
	})
}

// A walker is a Go client that walks where it is told.
type walker struct {
	move reading[[2]float32]
	sees reading[map[scene.ID][2]float32]
}

func (s *site) dialWalker() *walker {
	c, err := scene.Dial(context.Background(), s.Endpoint.LocalAddr().String(), game.Schema, scene.DialOptions{})
	require.NoError(s, err)
	w := new(walker)
	scene.SendInputs(c, func() game.Input { return game.Input{Move: w.move.get()} })
	var running sync.WaitGroup
	running.Go(func() {
		defer c.Close()
		for frames := time.Tick(time.Second / 60); s.Context().Err() == nil && c.Update() == nil; <-frames {
			sees := map[scene.ID][2]float32{}
			for id, p := range scene.Shown[game.Player](c) {
				sees[id] = p.Pos
			}
			w.sees.set(sees)
		}
	})
	s.Cleanup(running.Wait)
	return w
}

// draws is the condition that a page has a player at a place.
func draws(place [2]float32) string {
	return fmt.Sprintf("drawn.some(([x, y]) => Math.hypot(x - %v, y - %v) < 0.02)", place[0], place[1])
}

func near(a, b [2]float32) bool { return math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])) < 0.02 }

func TestPlayersOnThreeCarriersSeeEachOtherMove(t *testing.T) {
	t.Parallel()
	browser := toolchain.StartBrowser(t, "chromium")
	s := serveSite(t, "127.0.0.1:0", reliable.Config{Timeout: patience})
	udp := s.dialWalker()
	s.awaitCarriers("udp")
	modern := browser.Open(s.url("localhost"), watchCanvas)
	s.awaitCarriers("udp", "webtransport")
	old := browser.Open(s.url("localhost"), watchCanvas+"delete window.WebTransport;")
	starts := s.awaitCarriers("udp", "webtransport", "websocket")

	allSee := func(places map[scene.ID][2]float32) {
		for _, place := range places {
			modern.Await(draws(place))
			old.Await(draws(place))
		}
		s.await("the Go client to see it", func([]guest) bool { return maps.EqualFunc(udp.sees.get(), places, near) })
	}
	allSee(map[scene.ID][2]float32{starts[0].id: starts[0].Pos, starts[1].id: starts[1].Pos, starts[2].id: starts[2].Pos})

	// Each walks to a corner of its own.
	udp.move.set([2]float32{-1, -1})
	modern.Press("ArrowRight")
	modern.Press("ArrowDown")
	old.Press("KeyD")
	old.Press("KeyW")
	allSee(map[scene.ID][2]float32{starts[0].id: {-20, -20}, starts[1].id: {20, 20}, starts[2].id: {20, -20}})

	var corner struct{ Left, Top, Width float64 }
	modern.Evaluate(`document.querySelector("canvas").getBoundingClientRect().toJSON()`, &corner)
	halfAMetre := corner.Width / 82
	modern.Click(corner.Left+halfAMetre, corner.Top+halfAMetre)
	s.await("a click to hit the player in the far corner", func(guests []guest) bool { return guests[0].Health == 2 })
	s.awaitCarriers("udp", "webtransport", "websocket")
}

func TestThePageInEachBrowser(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"chromium", "firefox"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			browser := toolchain.StartBrowser(t, kind)
			localhostGetsWebTransport(t, browser)
			seatFollowsTheTab(t, browser)
		})
	}
}

func localhostGetsWebTransport(t *testing.T, browser *toolchain.Browser) {
	for _, address := range []string{":0", "127.0.0.1:0", "localhost:0", "[::1]:0"} {
		t.Log("serving at ", address)
		s := serveSite(t, address, reliable.Config{Timeout: patience})
		tab := browser.Open(s.url("localhost"), "")
		s.awaitCarriers("webtransport")
		tab.Close()
	}
}

// seatFollowsTheTab reloads a page, and then hides it behind a duplicate for longer than its timeout.
func seatFollowsTheTab(t *testing.T, browser *toolchain.Browser) {
	const timeout = 10 * time.Second
	s := serveSite(t, "127.0.0.1:0", reliable.Config{Timeout: timeout})
	first := browser.Open(s.url("127.0.0.1"), watchCanvas)
	me := s.awaitCarriers("webtransport")[0]
	first.Await(draws(me.Pos))

	first.Reload()
	s.await("the same player to return", func(guests []guest) bool { return guests[0].returns > 0 })
	first.Await(draws(me.Pos))
	me = s.awaitCarriers("webtransport")[0]

	second := first.Duplicate()
	other := s.awaitCarriers("webtransport", "webtransport")[1]
	first.Await("document.hidden")
	hidden := time.Now()
	second.Await(`document.querySelector("output")?.value.startsWith("playing")`)
	second.Press("ArrowLeft")
	guests := s.await("the duplicate to walk, and a timeout to pass", func(guests []guest) bool {
		return guests[1].Pos[0] <= -20 && time.Since(hidden) > timeout+time.Second
	})
	assert.Equal(t, me, guests[0], "the hidden tab's player has neither moved nor been away")

	first.Show()
	first.Await(draws([2]float32{-20, other.Pos[1]}))
	first.Press("ArrowRight")
	s.await("the first tab to walk", func(guests []guest) bool { return guests[0].Pos[0] > me.Pos[0] })
}

func TestThePageIsShortAndItsSchemaFresh(t *testing.T) {
	source, err := os.ReadFile("page/main.ts")
	require.NoError(t, err)
	assert.LessOrEqual(t, strings.Count(string(source), "\n"), 60)

	gen := toolchain.Command(t, toolchain.BuildGo(t, "../../cmd/gamewire")+"/gamewire", "gen", "--check", "--typescript", "../page")
	gen.Dir = "game"
	out, err := gen.CombinedOutput()
	require.NoError(t, err, "run go generate in game: %s", out)
}

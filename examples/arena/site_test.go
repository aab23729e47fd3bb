package main

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/examples/arena/client"
	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/site"
	"github.com/gamewire/gamewire/game/fleet"
)

var blankPage = fstest.MapFS{"index.html": {Data: []byte("<!doctype html>")}}

// A visitor is the page's HTTP, with a Go client in place of the TypeScript one.
type visitor struct {
	*testing.T
	*deployment
	page string
}

func visit(t *testing.T) visitor {
	o := must(parseFlags([]string{"-port", "0", "-bots", "0", "-name", "ada"}))
	d := must(deploy(t.Context(), o.game))
	t.Cleanup(func() { assert.NoError(t, d.close()) })
	return visitor{t, d, background(t, func(ctx context.Context, out io.Writer) error { return play(ctx, d, o, blankPage, out) })}
}

// ask takes a header as its name and then its value.
func (v visitor) ask(method, path, body string, header ...string) (status int, answer string) {
	r := must(http.NewRequestWithContext(v.Context(), method, v.page+path, strings.NewReader(body)))
	if len(header) > 0 {
		r.Header.Set(header[0], header[1])
		r.Host = r.Header.Get("Host")
	}
	response, err := http.DefaultClient.Do(r)
	require.NoError(v, err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

type admission struct {
	fleet.Seat
	Name, Pass string
}

func (v visitor) admit(pass string) (a admission) {
	status, answer := v.ask("POST", "seat", `{"pass":"`+pass+`"}`)
	require.Equal(v, http.StatusOK, status, answer)
	require.NoError(v, json.Unmarshal([]byte(answer), &a))
	a.Address = v.endpoint.LocalAddr().String()
	return a
}

func (v visitor) connect(a admission) *client.Client {
	c := must(client.Connect(must(net.ListenPacket("udp4", "127.0.0.1:0")), a.Seat))
	v.Cleanup(func() { assert.NoError(v, c.Endpoint().Close()) })
	return c
}

func (v visitor) playUntil(c *client.Client, done func(*client.View) bool) {
	v.Helper()
	require.Eventually(v, func() bool { return done(c.Update()) || c.Err != nil }, 2*time.Minute, 10*time.Millisecond)
	require.NoError(v, c.Err)
}

func (v visitor) enterBattle(a admission) *client.Client {
	c := v.connect(a)
	v.playUntil(c, func(*client.View) bool { return c.InGarage })
	require.NoError(v, c.Enlist(proto.Heavy))
	v.playUntil(c, func(view *client.View) bool { return view != nil })
	return c
}

func TestEachTabIsAPlayerAndItsPassReturnsItToItsSeat(t *testing.T) {
	t.Parallel()
	v := visit(t)
	first := v.admit("")
	vehicle := v.enterBattle(first).Controlled()
	assert.Equal(t, "ada", first.Name)
	assert.Equal(t, "ada 2", v.admit("of an earlier run").Name)
	for range 40 { // so that the fleet is filling another block of seats
		v.admit("")
	}

	again := v.admit(first.Pass)
	assert.Equal(t, "ada", again.Name)
	c := v.connect(again)
	v.playUntil(c, func(view *client.View) bool { return view != nil || c.InGarage })
	assert.Equal(t, vehicle, c.Controlled())
}

func TestTheTruthComesByWebSocketAndOnlyToThePage(t *testing.T) {
	t.Parallel()
	v := visit(t)
	c := v.enterBattle(v.admit(""))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dial := func(origin string) (*websocket.Conn, error) {
		socket, _, err := websocket.Dial(ctx, v.page+"truth?name=ada", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		return socket, err
	}
	for _, origin := range []string{"http://elsewhere.test", "http://127.0.0.1:1", "null"} {
		_, err := dial(origin)
		assert.ErrorContains(t, err, "403", origin)
	}

	socket := must(dial(strings.TrimSuffix(v.page, "/")))
	defer func() { _ = socket.CloseNow() }()
	_, data, err := socket.Read(ctx)
	require.NoError(t, err)
	var truth proto.Truth
	var r bitstream.Reader
	r.Reset(data)
	truth.Decode(&r)
	require.NoError(t, r.Err())
	assert.Equal(t, proto.Heavy, truth.Vehicles[uint32(c.Controlled())].Class)
}

func TestThePanelChangesFiguresAndExplainsARefusal(t *testing.T) {
	t.Parallel()
	v := visit(t)
	c := v.enterBattle(v.admit(""))
	for body, want := range map[string]string{
		`{"class":1,"name":"speed","value":300}`:   "Heavy's speed must be from 1 to 24 m/s, not 300",
		`{"class":1,"name":"speed","value":2.5}`:   "whole numbers",
		`{"class":1,"name":"speed","value":1e300}`: "whole numbers",
		`{"class":1,"name":"repair","value":null}`: "whole numbers",
		`{"name":"speed","value":5}`:               "whole numbers",
		`{"typo":1}`:                               `unknown field "typo"`,
		strings.Repeat(" ", 5000):                  "too large",
	} {
		status, answer := v.ask("POST", "figures", body)
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Contains(t, answer, want)
	}
	v.ask("POST", "figures", `{"class":1,"name":"speed","value":15}`)
	v.playUntil(c, func(*client.View) bool { return c.Tuning().Classes[proto.Heavy].Speed == 15 })
	v.ask("DELETE", "figures", "")
	v.playUntil(c, func(*client.View) bool { return c.Tuning().Classes[proto.Heavy].Speed == 8 })
}

func TestTheSiteTakesOrdersOnlyFromItsOwnPage(t *testing.T) {
	t.Parallel()
	v := visit(t)
	for _, route := range [][2]string{{"POST", "seat"}, {"POST", "figures"}, {"DELETE", "figures"}} {
		for _, header := range [][]string{
			{"Origin", "http://elsewhere.test"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"},
			{"Sec-Fetch-Site", "same-site"}, {"Host", "elsewhere.test"},
		} {
			status, _ := v.ask(route[0], route[1], `{}`, header...)
			assert.Equal(t, http.StatusForbidden, status, "%v %v", route, header)
		}
	}
	status, _ := v.ask("POST", "seat", `{}`, "Origin", strings.TrimSuffix(v.page, "/"))
	assert.Equal(t, http.StatusOK, status)
	_, metrics := v.ask("GET", "metrics", "")
	assert.Contains(t, metrics, "gamewire_tick_seconds_count")
}

// The requests here are handed to the handler, and reach no network.
func TestAnotherMachineMayPlayButGetsNeitherTruthNorPanel(t *testing.T) {
	t.Parallel()
	v := visit(t)
	alloc := must(v.fleet.NewAllocator(t.Context(), fleet.AllocatorConfig{Signer: v.signer}))
	defer alloc.Close()
	cfg := site.Config{Files: blankPage, Game: v.game, Allocator: alloc, Metrics: http.NotFoundHandler(), Name: "ada"}
	type caller struct{ from, host, forwarded string }
	ask := func(c caller, method, path string) *httptest.ResponseRecorder {
		r, w := httptest.NewRequestWithContext(t.Context(), method, "http://"+c.host+path, strings.NewReader("{}")), httptest.NewRecorder()
		r.RemoteAddr = c.from
		r.Header.Set("X-Forwarded-For", c.forwarded)
		site.New(cfg).ServeHTTP(w, r)
		return w
	}
	phone := caller{from: "192.0.2.9:5000", host: "192.0.2.7:8080"}
	assert.Equal(t, http.StatusForbidden, ask(phone, "GET", "/").Code)

	cfg.LAN = true
	assert.Equal(t, http.StatusForbidden, ask(caller{from: phone.from, host: "elsewhere.test"}, "GET", "/").Code)
	assert.Contains(t, ask(caller{from: "127.0.0.1:5000", host: "localhost"}, "GET", "/world").Body.String(), `"local":true`)
	for _, c := range []caller{phone, {from: phone.from, host: "127.0.0.1"}, {"127.0.0.1:5000", "localhost", "192.0.2.9"}} {
		assert.Equal(t, http.StatusOK, ask(c, "GET", "/").Code)
		assert.Equal(t, http.StatusOK, ask(c, "POST", "/seat").Code)
		assert.Contains(t, ask(c, "GET", "/world").Body.String(), `"local":false`)
		for _, route := range [][2]string{{"GET", "/truth?name=ada"}, {"GET", "/rooms"}, {"GET", "/metrics"}, {"POST", "/figures"}, {"DELETE", "/figures"}} {
			assert.Equal(t, http.StatusForbidden, ask(c, route[0], route[1]).Code, "%v %v", c, route)
		}
	}
}

func TestTheArenaBuildsAndServesItsPage(t *testing.T) {
	t.Parallel()
	v := visitor{T: t, page: start(t, "-bots", "0")}
	_, index := v.ask("GET", "", "")
	assert.Contains(t, index, "main.js")
	status, script := v.ask("GET", "main.js", "")
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, script, "OpenLocker")
}

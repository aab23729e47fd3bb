package reliable_test

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

var backend = reliable.TokenSigner{1}

func guarded() reliable.Config {
	return reliable.Config{TokenKeys: []reliable.TokenKey{backend.Public()}}
}

// ticket returns a token for srv that is good for a minute, after any edits.
func (w *world) ticket(signer reliable.TokenSigner, srv *node, edits ...func(*reliable.Token)) reliable.ConnectOptions {
	token := reliable.Token{User: "ada", Expires: w.Now().Add(time.Minute), Server: srv.PublicKey()}
	for _, edit := range edits {
		edit(&token)
	}
	raw, err := signer.Issue(token)
	require.NoError(w.t, err)
	return reliable.ConnectOptions{ServerKey: srv.PublicKey(), Token: raw}
}

func TestAStoredTokenIsStillIssuedAndAccepted(t *testing.T) {
	t.Parallel()
	// Laid out from the specification, and signed by OpenSSL.
	stored, err := hex.DecodeString("01" + "005786f400000000" + alicePublic + "03616461" + "726564" +
		"255c2800964d45e99792dd6e2918a265182a6efc51b84c42292cb3b1f15953ef" +
		"3f44753e003f37acdabd099d9b1ef0732e22d3dccaa9e468dce4733de8ae350a")
	require.NoError(t, err)
	key, signer := storedKeys(t)
	want := reliable.Token{User: "ada", Expires: time.Unix(4102444800, 0), Server: key.Public(), Data: []byte("red")}
	issued, err := signer.Issue(want)
	require.NoError(t, err)
	assert.Equal(t, stored, issued)

	w := newWorld(t, 1)
	var admitted *reliable.Token
	srv := w.server(reliable.Config{
		Key:       key,
		TokenKeys: []reliable.TokenKey{backend.Public(), signer.Public()},
		Admit:     func(r reliable.Request) error { admitted = r.Token; return nil },
	})
	require.NoError(t, w.outcome(srv, reliable.Config{}, reliable.ConnectOptions{Token: stored}))
	assert.Equal(t, &want, admitted)
	assert.Equal(t, &want, w.await(srv, reliable.Connected).Conn.Token())
	assert.NoError(t, w.outcome(srv, reliable.Config{}, w.ticket(backend, srv)), "either key will do")

	for i := range stored {
		damaged := slices.Clone(stored)
		damaged[i] ^= 1
		require.ErrorIs(t, w.outcome(srv, reliable.Config{}, reliable.ConnectOptions{Token: damaged}), reliable.ErrTokenInvalid)
		require.ErrorIs(t, w.outcome(srv, reliable.Config{}, reliable.ConnectOptions{Token: stored[:max(i, 1)]}), reliable.ErrTokenInvalid)
	}
}

func TestABadTokenIsRefusedByName(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv := w.server(guarded())
	for want, opts := range map[error]reliable.ConnectOptions{
		reliable.ErrTokenMissing: {},
		reliable.ErrTokenInvalid: w.ticket(reliable.TokenSigner{2}, srv),
		reliable.ErrTokenExpired: w.ticket(backend, srv, func(t *reliable.Token) { t.Expires = w.Now() }),
		reliable.ErrTokenServer:  w.ticket(backend, w.server(guarded())),
	} {
		opts.ServerKey = srv.PublicKey()
		assert.ErrorIs(t, w.outcome(srv, reliable.Config{}, opts), want)
	}
	assert.Empty(t, eventsOf(srv.DefaultGroup()))
}

func TestANewerConnectionTakesOverItsTokenOnlyOnceItProvesLive(t *testing.T) {
	t.Parallel()
	w, cfg := newWorld(t, 1), guarded()
	cfg.MaxConns = 1
	srv := w.server(cfg)
	opts := w.ticket(backend, srv)
	first, err := w.attempt(srv, reliable.Config{}, opts)
	require.NoError(t, err)

	w.Filter(func(pk netsim.Packet) bool { return !isData(pk) })
	second, err := w.attempt(srv, reliable.Config{}, opts)
	require.NoError(t, err)
	srv.poll()
	assert.Equal(t, []reliable.Kind{reliable.Connected}, kindsOf(srv.events))

	w.Filter(nil)
	assert.ErrorIs(t, w.await(first, reliable.Closed).Err, reliable.ErrReplaced)
	require.Equal(t, []reliable.Kind{reliable.Closed, reliable.Connected}, kindsOf(eventsOf(srv.DefaultGroup())))
	assert.Equal(t, second.addr(), slices.Collect(srv.DefaultGroup().Conns())[0].RemoteAddr())
}

func TestTheLargestTokenConnectsOverTheNarrowestIPv6Path(t *testing.T) {
	t.Parallel()
	w, cfg := newWorld(t, 1), guarded()
	cfg.Protocol = strings.Repeat("p", 64)
	cfg.Channels = slices.Repeat([]reliable.Channel{{Mode: reliable.ReliableOrdered, MaxMessage: 1 << 30, WindowMessages: 1 << 16}}, 32)
	srv := w.server(cfg)
	srv.setLink(netsim.Link{MTU: 1232})
	largest := reliable.Token{User: strings.Repeat("u", 64), Data: bytes.Repeat([]byte{1}, 384), Expires: w.Now().Add(time.Hour), Server: srv.PublicKey()}
	require.NoError(t, w.outcome(srv, cfg, w.ticket(backend, srv, func(t *reliable.Token) { *t = largest })))
	assert.Equal(t, largest.Data, w.await(srv, reliable.Connected).Conn.Token().Data)

	for field, spoil := range map[string]func(*reliable.Token){
		"User":    func(t *reliable.Token) { t.User += "u" },
		"Data":    func(t *reliable.Token) { t.Data = make([]byte, 385) },
		"Expires": func(t *reliable.Token) { t.Expires = time.Time{} },
		"Server":  func(t *reliable.Token) { t.Server = reliable.PublicKey{} },
	} {
		token := largest
		spoil(&token)
		_, err := backend.Issue(token)
		assert.ErrorContains(t, err, field)
	}
	_, err := reliable.TokenSigner{}.Issue(largest)
	assert.Error(t, err)
}

func TestATokenWorksThroughAPortForwarder(t *testing.T) {
	t.Parallel()
	p := &pair{world: newWorld(t, 1)}
	p.srv, p.cli = p.server(guarded()), p.client(reliable.Config{}, rtt40)
	forwarder, buf := p.socket(), make([]byte, 1500)
	forwarder.OnStep(func() {
		for n, from, _, ok := forwarder.Receive(buf); ok; n, from, _, ok = forwarder.Receive(buf) {
			to := p.srv.addr()
			if from == to {
				to = p.cli.addr()
			}
			p.inject(forwarder, to, buf[:n])
		}
	})
	var err error
	p.up, err = p.cli.Connect(forwarder.LocalAddr().String(), p.ticket(backend, p.srv))
	require.NoError(t, err)
	p.down = p.await(p.srv, reliable.Connected).Conn
	p.converse()
}

func TestOnlyTheServersWallClockMattersAndOnlyAtConnect(t *testing.T) {
	t.Parallel()
	for _, clientOffset := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		p := &pair{world: newWorld(t, 1)}
		p.srv, p.cli = p.server(guarded()), p.client(reliable.Config{}, rtt40)
		var serverOffset time.Duration
		p.srv.OffsetWallClock(&serverOffset)
		p.cli.OffsetWallClock(&clientOffset)
		var err error
		p.up, err = p.cli.Connect(p.srv.LocalAddr().String(), p.ticket(backend, p.srv))
		require.NoError(t, err)
		p.down = p.await(p.srv, reliable.Connected).Conn

		for offset, want := range map[time.Duration]error{time.Hour: reliable.ErrTokenExpired, -time.Hour: nil} {
			serverOffset = offset
			p.Advance(2 * time.Minute)
			p.converse()
			assert.InDelta(t, 40*ms, p.down.Stats().RTT, float64(ms))
			assert.ErrorIs(t, p.outcome(p.srv, reliable.Config{}, p.ticket(backend, p.srv)), want)
		}
	}
}

package relay_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/internal/relay"
	"github.com/gamewire/gamewire/netsim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a relay and a server on a perfect simulated network, inside a
// synctest bubble.
type rig struct {
	t             *testing.T
	net           *netsim.Network
	front, server *netsim.Socket
	cancel        func()
	done          chan struct{}
	totals        relay.Totals
	err           error
}

func withRelay(t *testing.T, cfg relay.Config, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		r := &rig{t: t, net: netsim.NewRealTime(1), cancel: cancel, done: make(chan struct{})}
		r.front, r.server = r.listen("10.0.0.1:1"), r.listen("10.0.0.2:2")
		cfg.Server = netip.MustParseAddrPort("10.0.0.2:2")
		if cfg.Open == nil {
			cfg.Open = func() (net.PacketConn, error) { return r.net.Listen("10.0.0.1:0") }
		}
		go func() {
			defer close(r.done)
			r.totals, r.err = relay.Serve(ctx, r.front, cfg)
		}()
		defer r.stop()
		test(t, r)
	})
}

func (r *rig) stop() {
	r.cancel()
	<-r.done
}

func (r *rig) listen(addr string) *netsim.Socket {
	s, err := r.net.Listen(addr)
	require.NoError(r.t, err)
	return s
}

// send writes text, and returns its sender as seen by the receiver, or nil if
// it does not arrive within a second.
func (r *rig) send(from *netsim.Socket, via net.Addr, to *netsim.Socket, text string) net.Addr {
	_, err := from.WriteTo([]byte(text), via)
	require.NoError(r.t, err)
	require.NoError(r.t, to.SetReadDeadline(time.Now().Add(time.Second)))
	buf := make([]byte, 2000)
	n, sender, err := to.ReadFrom(buf)
	if err == nil {
		assert.Equal(r.t, text, string(buf[:n]))
	}
	return sender
}

func (r *rig) up(client *netsim.Socket, text string) net.Addr {
	return r.send(client, r.front.LocalAddr(), r.server, text)
}

func TestEachDirectionHasItsOwnDelay(t *testing.T) {
	cfg := relay.Config{MaxClients: 1, Idle: time.Minute}
	cfg.Up.Delay, cfg.Down.Delay = 30*time.Millisecond, 70*time.Millisecond
	withRelay(t, cfg, func(t *testing.T, r *rig) {
		client, start := r.listen("10.1.0.1:0"), time.Now()
		via := r.up(client, "ping")
		assert.Equal(t, 30*time.Millisecond, time.Since(start))
		assert.Equal(t, r.front.LocalAddr(), r.send(r.server, via, client, "pong"))
		assert.Equal(t, 100*time.Millisecond, time.Since(start))

		r.stop()
		require.NoError(t, r.err)
		one := relay.Traffic{Sent: 1, Delivered: 1}
		assert.Equal(t, relay.Totals{Clients: 1, Up: one, Down: one}, r.totals)
	})
}

func TestClientsShareNeitherAddressNorQueue(t *testing.T) {
	cfg := relay.Config{MaxClients: 2, Idle: time.Minute, Up: netsim.Link{Rate: 8000}} // a byte a millisecond
	withRelay(t, cfg, func(t *testing.T, r *rig) {
		heavy, light := r.listen("10.1.0.1:0"), r.listen("10.1.0.2:0")
		heavyVia := r.up(heavy, "hi")
		_, err := heavy.WriteTo(make([]byte, 1000), r.front.LocalAddr())
		require.NoError(t, err)

		start := time.Now()
		lightVia := r.up(light, "hi")
		assert.Equal(t, (2+28)*time.Millisecond, time.Since(start))
		assert.NotEqual(t, heavyVia, lightVia)
		assert.NotNil(t, r.send(r.server, heavyVia, heavy, "for heavy"))
		assert.NotNil(t, r.send(r.server, lightVia, light, "for light"))
	})
}

func TestAFullRelayAdmitsAgainOnceAClientExpires(t *testing.T) {
	withRelay(t, relay.Config{MaxClients: 1, Idle: 10 * time.Second}, func(t *testing.T, r *rig) {
		first, second := r.listen("10.1.0.1:0"), r.listen("10.1.0.2:0")
		via := r.up(first, "mine")
		time.Sleep(8 * time.Second)
		assert.Nil(t, r.up(second, "too early"))
		time.Sleep(2 * time.Second)
		assert.NotNil(t, r.up(second, "my turn"))
		r.listen(via.String()) // the first client's socket is gone

		r.stop()
		assert.EqualValues(t, 2, r.totals.Clients)
		assert.EqualValues(t, 1, r.totals.Refused)
	})
}

func TestTrafficEitherWayKeepsAClient(t *testing.T) {
	withRelay(t, relay.Config{MaxClients: 1, Idle: 10 * time.Second}, func(t *testing.T, r *rig) {
		client := r.listen("10.1.0.1:0")
		via := r.up(client, "hello")
		for range 3 {
			time.Sleep(9 * time.Second)
			assert.Equal(t, via, r.up(client, "up"))
		}
		for range 3 {
			time.Sleep(9 * time.Second)
			assert.NotNil(t, r.send(r.server, via, client, "down"))
		}
	})
}

func TestOnlyTheServerReachesAClient(t *testing.T) {
	withRelay(t, relay.Config{MaxClients: 1, Idle: time.Minute}, func(t *testing.T, r *rig) {
		client := r.listen("10.1.0.1:0")
		via := r.up(client, "hello")
		assert.Nil(t, r.send(r.listen("10.9.9.9:9"), via, client, "stray"))
		assert.NotNil(t, r.send(r.server, via, client, "reply"))
	})
}

func TestStoppingDoesNotWaitForPacketsInFlight(t *testing.T) {
	cfg := relay.Config{MaxClients: 1, Idle: time.Minute, Up: netsim.Link{Delay: time.Hour}}
	withRelay(t, cfg, func(t *testing.T, r *rig) {
		assert.Nil(t, r.up(r.listen("10.1.0.1:0"), "slow"))
		start := time.Now()
		r.stop()
		assert.Zero(t, time.Since(start))
		assert.NoError(t, r.err)
		assert.ErrorIs(t, r.front.Err(), net.ErrClosed)
	})
}

func TestRunningOutOfSocketsRefusesTheClientOnly(t *testing.T) {
	cfg := relay.Config{MaxClients: 1, Idle: time.Minute}
	cfg.Open = func() (net.PacketConn, error) { return nil, errors.New("too many open files") }
	withRelay(t, cfg, func(t *testing.T, r *rig) {
		assert.Nil(t, r.up(r.listen("10.1.0.1:0"), "hello"))
		r.stop()
		assert.NoError(t, r.err)
		assert.Equal(t, relay.Totals{Refused: 1}, r.totals)
	})
}

func TestServeReportsWhatStopsIt(t *testing.T) {
	withRelay(t, relay.Config{}, func(t *testing.T, r *rig) {
		<-r.done
		assert.ErrorContains(t, r.err, "MaxClients")
	})
	withRelay(t, relay.Config{MaxClients: 1, Idle: time.Minute, Up: netsim.Link{Loss: 5}}, func(t *testing.T, r *rig) {
		assert.Nil(t, r.up(r.listen("10.1.0.1:0"), "hello"))
		<-r.done
		assert.ErrorContains(t, r.err, "Loss is 5")
	})
	withRelay(t, relay.Config{MaxClients: 1, Idle: time.Minute}, func(t *testing.T, r *rig) {
		require.NoError(t, r.front.Close())
		<-r.done
		assert.ErrorIs(t, r.err, net.ErrClosed)
	})
}

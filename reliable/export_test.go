package reliable

import (
	"context"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/driver"
	"github.com/gamewire/gamewire/reliable/internal/fallback"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// SetLookup replaces the name service, before any Connect.
func (e *Endpoint) SetLookup(f func(ctx context.Context, network, host string) ([]netip.Addr, error)) {
	e.driver().Config().Lookup = f
}

// Costs returns what the endpoint's driver has spent.
func (e *Endpoint) Costs() driver.Costs { return e.driver().Costs() }

// AddCarrier gives the endpoint a carrier of the test's own.
func (e *Endpoint) AddCarrier(open driver.Opener) error { return e.driver().AddCarrier(open) }

// Remembered counts the entries of all the endpoint's tables.
func (e *Endpoint) Remembered() int { return e.Costs().TableEntries }

// OffsetWallClock adds *offset to the endpoint's wall clock from now on.
func (e *Endpoint) OffsetWallClock(offset *time.Duration) {
	config := e.driver().Config()
	wall := config.Wall
	config.Wall = func() time.Time { return wall().Add(*offset) }
}

// WhileLocked runs f with every one of conns locked, so that it hangs if it touches one.
func WhileLocked(conns []*Conn, f func()) {
	if len(conns) == 0 {
		f()
		return
	}
	conns[0].driver().View(func(*session.Session) { WhileLocked(conns[1:], f) })
}

// AddLosslessSocket adds a socket that the endpoint treats as it does a WebSocket.
func (e *Endpoint) AddLosslessSocket(pc net.PacketConn, socket wire.Socket) error {
	return e.driver().AddSocketAs(pc, wire.Link{Lossless: true, Socket: socket})
}

// ConnectWithLines is Connect with a web address whose sockets are the test's own.
func (e *Endpoint) ConnectWithLines(address string, key PublicKey, peer net.Addr, dialer fallback.Dialer) (*Conn, error) {
	c, err := e.driver().Connect(address, driver.ConnectOptions{ServerKey: new(handshake.Key(key)), Web: &driver.Web{Peer: peer, Dialer: dialer}})
	return (*Conn)(c), err
}

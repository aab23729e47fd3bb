package relay

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/gamewire/gamewire/netsim"
)

// A client is one address that the relay serves.
type client struct {
	addr       netip.AddrPort
	upstream   net.PacketConn  // its own socket towards the server
	links      *netsim.Wrapped // upstream, behind the client's links
	lastActive time.Time
}

// clientAt returns the client that has just sent from addr, admitting it if it
// is new. It returns nil if the packet must be dropped, and an error if no
// client could ever be served.
func (r *relay) clientAt(addr netip.AddrPort) (*client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.clients[addr]; c != nil {
		c.lastActive = time.Now()
		return c, nil
	}
	if len(r.clients) >= r.MaxClients {
		r.refuse(addr, "the client limit is reached")
		return nil, nil
	}
	upstream, err := r.Open()
	if err != nil { // out of descriptors, say, until some client expires
		r.refuse(addr, err.Error())
		return nil, nil
	}

	links := netsim.Wrap(upstream, r.Seed+uint64(r.totals.Clients))
	if err := links.SetLinks(r.Up, r.Down); err != nil {
		return nil, errors.Join(err, links.Close())
	}
	c := &client{addr: addr, upstream: upstream, links: links, lastActive: time.Now()}
	r.clients[addr], r.refusing = c, false
	r.totals.Clients++
	r.Logger.Info("client joined", "client", addr, "via", upstream.LocalAddr())
	r.running.Go(func() { r.retire(c, r.forwardDown(c)) })
	return c, nil
}

// refuse counts a packet that was turned away. It logs only the first in a
// row, so that a flood of packets is not a flood of lines.
func (r *relay) refuse(addr netip.AddrPort, why string) {
	r.totals.Refused++
	if !r.refusing {
		r.refusing = true
		r.Logger.Warn("refusing new clients", "first", addr, "clients", len(r.clients), "cause", why)
	}
}

// forwardDown passes the server's packets to c, and says why it stopped.
func (r *relay) forwardDown(c *client) string {
	buf := make([]byte, maxDatagram)
	_ = c.links.SetReadDeadline(time.Now().Add(r.Idle)) // fails only if closed, as the read then does
	for {
		size, from, err := c.links.ReadFromUDPAddrPort(buf)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			if r.expire(c) {
				return "idle"
			}
		case err != nil:
			r.mu.Lock()
			delete(r.clients, c.addr)
			r.mu.Unlock()
			if errors.Is(err, net.ErrClosed) {
				return "relay stopped"
			}
			return err.Error()
		case from == r.Server:
			r.mu.Lock()
			c.lastActive = time.Now()
			r.mu.Unlock()
			_, _ = r.socket.WriteToUDPAddrPort(buf[:size], c.addr) // a failed write is one more lost packet
		}
	}
}

// expire forgets c if it has been idle for long enough, and otherwise sets when
// to look again. One lock covers the check and the removal, so a packet that
// arrives meanwhile either keeps c or starts a new client.
func (r *relay) expire(c *client) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if due := c.lastActive.Add(r.Idle); time.Now().Before(due) {
		_ = c.links.SetReadDeadline(due)
		return false
	}
	delete(r.clients, c.addr)
	return true
}

// retire frees what a forgotten client held, and adds its traffic to the totals.
func (r *relay) retire(c *client, why string) {
	_ = c.upstream.Close() // first, so that links does not linger
	_ = c.links.Close()
	up, down := c.links.Stats()

	r.mu.Lock()
	defer r.mu.Unlock()
	r.totals.Up.add(up)
	r.totals.Down.add(down)
	r.Logger.Info("client left", "client", c.addr, "cause", why,
		"up_sent", up.Sent, "up_dropped", up.Dropped(), "down_sent", down.Sent, "down_dropped", down.Dropped())
}

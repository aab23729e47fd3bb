package carrier

import (
	"net"
	"net/netip"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A packetConn carries datagrams over any net.PacketConn, whatever its addresses.
type packetConn struct {
	pc     net.PacketConn
	links  *Links
	outbox outbox
	inbox
}

func newPacketConn(pc net.PacketConn, opt Options) *packetConn {
	return &packetConn{pc: pc, links: opt.Links, outbox: outbox{pc: pc}, inbox: newInbox(opt)}
}

func (c *packetConn) Read() ([]Datagram, bool, error) {
	n, from, err := c.pc.ReadFrom(c.buf)
	if err != nil {
		return nil, false, err
	}
	switch from := from.(type) {
	case nil:
		return c.arrived(0, wire.Path{}), false, nil // it could not be answered, so it counts as malformed
	case *net.UDPAddr:
		return c.arrived(n, wire.Path{Remote: Canonical(from.AddrPort())}), false, nil
	}
	link := c.links.Of(from)
	remote, _ := netip.ParseAddrPort(link.Name) // zero unless it is an IP address of another type
	return c.arrived(n, wire.Path{Remote: Canonical(remote), Link: link}), false, nil
}

func (c *packetConn) Write(b *Batch) (failed int) {
	for datagram, to := range b.All() {
		if !to.Remote.IsValid() {
			failed += c.outbox.post(datagram, to.Link)
		} else if _, err := c.pc.WriteTo(datagram, to.Peer()); err != nil {
			failed++
		}
	}
	return failed
}

func (c *packetConn) Close() error {
	c.outbox.drain()
	return c.pc.Close()
}

func (c *packetConn) LocalAddr() net.Addr { return c.pc.LocalAddr() }

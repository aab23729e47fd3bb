package replay

import (
	"bufio"
	"cmp"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// A capture writes IPv4 datagrams to a pcap file. Any goroutine may call it.
// A write error is kept until flush.
type capture struct {
	now func() time.Time

	mu     sync.Mutex
	file   *bufio.Writer
	pcap   *pcapgo.Writer
	packet gopacket.SerializeBuffer
	err    error
}

func newCapture(w io.Writer, now func() time.Time) *capture {
	c := &capture{now: now, file: bufio.NewWriter(w), packet: gopacket.NewSerializeBuffer()}
	c.pcap = pcapgo.NewWriter(c.file)
	c.err = c.pcap.WriteFileHeader(1<<16-1, layers.LinkTypeRaw)
	return c
}

func (c *capture) add(from, to netip.AddrPort, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = c.write(from, to, payload)
	}
}

func (c *capture) write(from, to netip.AddrPort, payload []byte) error {
	ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolUDP, SrcIP: from.Addr().AsSlice(), DstIP: to.Addr().AsSlice()}
	udp := &layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())}
	if err := udp.SetNetworkLayerForChecksum(ip); err != nil {
		return err
	}
	complete := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	if err := gopacket.SerializeLayers(c.packet, complete, ip, udp, gopacket.Payload(payload)); err != nil {
		return err
	}
	data := c.packet.Bytes()
	return c.pcap.WritePacket(gopacket.CaptureInfo{Timestamp: c.now(), CaptureLength: len(data), Length: len(data)}, data)
}

func (c *capture) flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(c.err, c.file.Flush())
}

// A tap is a real UDP socket that shows its traffic to a capture.
type tap struct {
	net.PacketConn
	capture *capture
}

func (t tap) ReadFrom(buf []byte) (int, net.Addr, error) {
	n, from, err := t.PacketConn.ReadFrom(buf)
	if err == nil {
		t.capture.add(addrPort(from), addrPort(t.LocalAddr()), buf[:n])
	}
	return n, from, err
}

func (t tap) WriteTo(b []byte, to net.Addr) (int, error) {
	t.capture.add(addrPort(t.LocalAddr()), addrPort(to), b)
	return t.PacketConn.WriteTo(b, to)
}

func addrPort(addr net.Addr) netip.AddrPort { return addr.(*net.UDPAddr).AddrPort() }

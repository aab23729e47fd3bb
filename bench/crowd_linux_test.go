package bench_test

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable"
)

const (
	// firstClient is 127.1.0.0. Each client of a crowd has the next address.
	firstClient = 127<<24 | 1<<16

	// joinsAtOnce stays well within a server's default MaxHandshakes.
	joinsAtOnce = 256

	// sweepSize is how many clients' deadlines one call of pump looks at.
	sweepSize = 1024

	// maxReads is more than a sweep can cause, so that the socket does not overflow.
	maxReads = 4 * sweepSize

	// unreliable is the second of the default channels.
	unreliable = 1
)

// A crowd is any number of clients on one socket, each with a loopback address of
// its own. They are stepped as package netsim documents, but on the process clock,
// so all their work is done by the one goroutine that calls the crowd's methods.
// No thread waits on the socket, so a server does not pay to wake one.
type crowd struct {
	b       *testing.B
	server  *reliable.Endpoint
	address netip.AddrPort // the server's
	epoch   time.Time

	clients []*crowdClient
	due     []time.Duration // when each asked to be stepped, or 0
	swept   int

	sent, received int // datagrams

	fd      int
	header  unix.Msghdr
	iov     unix.Iovec
	name    unix.RawSockaddrInet4
	control struct {
		unix.Cmsghdr
		unix.Inet4Pktinfo
	}
	buf     [1500]byte
	arrived []byte // in buf, for the client that is being stepped
}

func newCrowd(b *testing.B, server *reliable.Endpoint) *crowd {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	require.NoError(b, err)
	b.Cleanup(func() { _ = unix.Close(fd) })
	require.NoError(b, errors.Join(
		unix.BindToDevice(fd, "lo"),
		unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 4<<20),
	))
	address := netip.MustParseAddrPort(server.LocalAddr().String())
	return &crowd{b: b, server: server, address: address, epoch: time.Now(), fd: fd}
}

// call is sendmsg or recvmsg, with none of the allocations of package unix.
func (c *crowd) call(trap uintptr, data []byte) (int, error) {
	c.iov.Base = &data[0]
	c.iov.SetLen(len(data))
	c.header = unix.Msghdr{
		Name: (*byte)(unsafe.Pointer(&c.name)), Namelen: unix.SizeofSockaddrInet4,
		Iov: &c.iov, Iovlen: 1,
		Control: (*byte)(unsafe.Pointer(&c.control)),
	}
	c.header.SetControllen(int(unsafe.Sizeof(c.control)))
	n, _, errno := unix.RawSyscall(trap, uintptr(c.fd), uintptr(unsafe.Pointer(&c.header)), 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// pump steps the clients that have a datagram, and some of those whose time has come.
func (c *crowd) pump() {
	for range maxReads {
		n, err := c.call(unix.SYS_RECVMSG, c.buf[:])
		if err != nil {
			break
		}
		if i := int(binary.BigEndian.Uint32(c.control.Addr[:])) - firstClient; 0 <= i && i < len(c.clients) {
			c.received++
			c.arrived = c.buf[:n]
			c.clients[i].step()
		}
	}
	now := time.Since(c.epoch)
	first := c.swept
	last := min(first+sweepSize, len(c.due))
	for i, due := range c.due[first:last] {
		if due != 0 && due <= now {
			c.due[first+i] = 0
			c.clients[first+i].step()
		}
	}
	c.swept = last % len(c.due)
}

// join connects n more clients, and returns the server's side of each.
func (c *crowd) join(n int) (accepted []*reliable.Conn) {
	first := len(c.clients)
	for len(accepted) < n {
		if begun := len(c.clients) - first; begun < n && begun < len(accepted)+joinsAtOnce {
			c.add()
		}
		c.pump()
		for ev := range c.server.Poll() {
			require.NoError(c.b, ev.Err)
			if ev.Kind == reliable.Connected {
				accepted = append(accepted, ev.Conn)
			}
		}
		require.NoError(c.b, c.clients[len(c.clients)-1].conn.Err())
	}
	return accepted
}

func (c *crowd) add() {
	client := &crowdClient{crowd: c, index: len(c.clients)}
	c.clients = append(c.clients, client)
	c.due = append(c.due, 0)
	var err error
	client.endpoint, err = reliable.NewClient(client, reliable.Config{})
	require.NoError(c.b, err)
	client.conn, err = client.endpoint.Connect(c.address.String(), reliable.ConnectOptions{ServerKey: c.server.PublicKey()})
	require.NoError(c.b, err)
}

// A crowdClient is a client, and the socket that it is given.
type crowdClient struct {
	net.PacketConn // nil: a stepped socket needs few of its methods

	crowd    *crowd
	index    int
	step     func()
	endpoint *reliable.Endpoint
	conn     *reliable.Conn
}

// play takes the client's events and sends one message.
func (c *crowdClient) play(input []byte) {
	for ev := range c.endpoint.Poll() {
		if ev.Err != nil {
			c.crowd.b.Fatal(ev.Err)
		}
	}
	if err := c.conn.Send(unreliable, input); err != nil {
		c.crowd.b.Fatal(err)
	}
	c.endpoint.Flush()
}

func (c *crowdClient) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	crowd := c.crowd
	crowd.name = unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: to.Addr().As4()}
	crowd.name.Port = binary.NativeEndian.Uint16([]byte{byte(to.Port() >> 8), byte(to.Port())})
	crowd.control.Cmsghdr = unix.Cmsghdr{Level: unix.IPPROTO_IP, Type: unix.IP_PKTINFO}
	crowd.control.SetLen(unix.CmsgLen(unix.SizeofInet4Pktinfo))
	crowd.control.Inet4Pktinfo = unix.Inet4Pktinfo{}
	binary.BigEndian.PutUint32(crowd.control.Spec_dst[:], uint32(firstClient+c.index))
	crowd.sent++
	return crowd.call(unix.SYS_SENDMSG, b)
}

func (c *crowdClient) Receive(buf []byte) (n int, from netip.AddrPort, at time.Time, ok bool) {
	if c.crowd.arrived == nil {
		return 0, from, at, false
	}
	n = copy(buf, c.crowd.arrived)
	c.crowd.arrived = nil
	return n, c.crowd.address, time.Now(), true
}

func (c *crowdClient) StepAt(t time.Time) {
	c.crowd.due[c.index] = 0
	if !t.IsZero() {
		c.crowd.due[c.index] = max(t.Sub(c.crowd.epoch), 1)
	}
}

func (c *crowdClient) OnStep(step func()) { c.step = step }
func (*crowdClient) Virtual() bool        { return true }
func (*crowdClient) Now() time.Time       { return time.Now() }
func (*crowdClient) Rand() io.Reader      { return rand.Reader }
func (*crowdClient) Err() error           { return nil }
func (*crowdClient) LocalAddr() net.Addr  { return &net.UDPAddr{} }

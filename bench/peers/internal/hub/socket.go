package hub

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

type datagram struct {
	buf [1500]byte
	n   int
}

var datagrams = sync.Pool{New: func() any { return new(datagram) }}

// A socket talks to one server. It has no deadlines and cannot be closed,
// since a generator ends by exiting.
type socket struct {
	hub    *Hub
	fd     int
	local  net.Addr
	server net.Addr
	inbox  chan *datagram
}

// Dial opens a socket that exchanges datagrams with an IPv4 server.
func (h *Hub) Dial(server netip.AddrPort) (net.PacketConn, error) {
	s, err := h.open(server)
	if err != nil {
		return nil, err
	}
	s.inbox = make(chan *datagram, 32)
	return s, h.Watch(s.fd, s.fetch)
}

func (h *Hub) open(server netip.AddrPort) (*socket, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("each client needs a socket, so raise ulimit -n: %w", err)
	}
	if err := unix.Connect(fd, &unix.SockaddrInet4{Addr: server.Addr().As4(), Port: int(server.Port())}); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	name, err := unix.Getsockname(fd)
	if err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	local := name.(*unix.SockaddrInet4)
	return &socket{
		hub: h, fd: fd,
		local: &net.UDPAddr{IP: local.Addr[:], Port: local.Port}, server: net.UDPAddrFromAddrPort(server),
	}, nil
}

// fetch moves one datagram to the inbox, or leaves it to the kernel if there is no room.
func (s *socket) fetch() {
	if len(s.inbox) == cap(s.inbox) {
		return
	}
	d := datagrams.Get().(*datagram)
	var err error
	if d.n, err = unix.Read(s.fd, d.buf[:]); err != nil {
		datagrams.Put(d)
		return
	}
	s.hub.In.Add(1)
	s.inbox <- d
}

func (s *socket) ReadFrom(b []byte) (int, net.Addr, error) {
	d := <-s.inbox
	defer datagrams.Put(d)
	return copy(b, d.buf[:d.n]), s.server, nil
}

func (s *socket) WriteTo(b []byte, _ net.Addr) (int, error) {
	s.hub.Out.Add(1)
	return unix.Write(s.fd, b)
}

func (s *socket) LocalAddr() net.Addr              { return s.local }
func (s *socket) Close() error                     { return errors.ErrUnsupported }
func (s *socket) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *socket) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (s *socket) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }

package transport

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are Gamewire's, when it has a crowd to serve.
const (
	floorReadBatch = 64
	floorNap       = time.Millisecond
)

// A floorSocket makes the system calls of a busy Gamewire server, with its
// socket options. It stays out of Go's poller, reads with recvmmsg and naps
// whenever it has drained the socket, and sends a room's states with one sendmmsg.
type floorSocket struct {
	fd    int
	local netip.AddrPort
}

func openFloorSocket() (*floorSocket, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	loopback := [4]byte{127, 0, 0, 1}
	err = errors.Join(
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, socketBuffer),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF, socketBuffer),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1),
		unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_MTU_DISCOVER, unix.IP_PMTUDISC_DO),
		unix.Bind(fd, &unix.SockaddrInet4{Addr: loopback}),
	)
	name, nameErr := unix.Getsockname(fd)
	if err := errors.Join(err, nameErr); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	port := uint16(name.(*unix.SockaddrInet4).Port)
	return &floorSocket{fd, netip.AddrPortFrom(netip.AddrFrom4(loopback), port)}, nil
}

// serve hands over each datagram that arrives, for as long as the process lasts.
func (s *floorSocket) serve(receive func(datagram []byte, from netip.AddrPort)) {
	b := newFloorBatch(floorReadBatch, floorInput)
	stamps := make([][64]byte, floorReadBatch)
	for n := floorReadBatch; ; {
		for i := range n {
			b.messages[i].Control = &stamps[i][0]
			b.messages[i].SetControllen(len(stamps[i]))
		}
		n = s.call(unix.SYS_RECVMMSG, b)
		for i := range n {
			from := netip.AddrPortFrom(netip.AddrFrom4(b.names[i].Addr), binary.BigEndian.Uint16(b.port(i)))
			receive(b.slot(i)[:b.messages[i].n], from)
		}
		if n < floorReadBatch {
			time.Sleep(floorNap)
		}
	}
}

func (s *floorSocket) send(b *floorBatch) { s.call(unix.SYS_SENDMMSG, b) }

func (s *floorSocket) sendTo(datagram []byte, to netip.AddrPort) {
	_ = unix.Sendto(s.fd, datagram, 0, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())})
}

// call returns how many messages passed. What fails shows as undelivered.
func (s *floorSocket) call(trap uintptr, b *floorBatch) int {
	first := unsafe.Pointer(&b.messages[0])
	n, _, errno := unix.RawSyscall6(trap, uintptr(s.fd), uintptr(first), uintptr(len(b.messages)), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

// An mmsghdr is the kernel's struct mmsghdr.
type mmsghdr struct {
	unix.Msghdr
	n uint32
}

// A floorBatch is the memory of one recvmmsg or sendmmsg, in slots of one size.
type floorBatch struct {
	messages []mmsghdr
	names    []unix.RawSockaddrInet4
	data     []byte
	size     int
}

func newFloorBatch(slots, size int) *floorBatch {
	b := &floorBatch{make([]mmsghdr, slots), make([]unix.RawSockaddrInet4, slots), make([]byte, slots*size), size}
	vectors := make([]unix.Iovec, slots)
	for i := range slots {
		vectors[i].Base = &b.slot(i)[0]
		vectors[i].SetLen(size)
		b.messages[i].Msghdr = unix.Msghdr{
			Name: (*byte)(unsafe.Pointer(&b.names[i])), Namelen: unix.SizeofSockaddrInet4,
			Iov: &vectors[i], Iovlen: 1,
		}
	}
	return b
}

func (b *floorBatch) slot(i int) []byte { return b.data[i*b.size:][:b.size] }

// port returns a slot's port, which the kernel keeps in network order.
func (b *floorBatch) port(i int) []byte { return (*[2]byte)(unsafe.Pointer(&b.names[i].Port))[:] }

func (b *floorBatch) address(to []netip.AddrPort) {
	for i, client := range to {
		b.names[i] = unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: client.Addr().As4()}
		binary.BigEndian.PutUint16(b.port(i), client.Port())
	}
}

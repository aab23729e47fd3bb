package carrier

import (
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A batched socket uses recvmmsg and sendmmsg, and never blocks in either.
type batched struct {
	local net.Addr
	raw   syscall.RawConn // its Control keeps the descriptor open during a call
	close func() error
	inet6 bool

	segment  atomic.Bool // whether segmentation offload works
	sendmmsg func(fd uintptr, messages []mmsghdr) (int, syscall.Errno)

	fragmenting sync.Mutex // held while the socket allows fragments

	reader
}

// Listen opens a socket that stays out of Go's network poller.
//
// The poller wakes a thread for every datagram, whether or not a goroutine is
// waiting, and that costs more than handling the datagram. So the poller is
// given an epoll descriptor that watches the socket, and that the reader can
// mute while it is busy enough to come back unprompted.
func Listen(address string, opt Options) (Carrier, error) {
	conn, err := listenUDP(address)
	if err != nil {
		return nil, err
	}
	if !nestedEpollWorks() {
		return Adopt(conn, opt), nil
	}
	s, err := detach(conn, opt)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return s, conn.Close()
}

// Adopt takes over a caller's socket.
func Adopt(pc net.PacketConn, opt Options) Carrier {
	if conn, ok := pc.(*net.UDPConn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			_ = conn.SetDeadline(time.Time{}) // one that its last owner left would fail every read
			s := &batched{local: conn.LocalAddr(), raw: raw, close: conn.Close}
			s.bell, s.mute = raw, func(bool) {}
			if s.configure(opt) == nil {
				return s
			}
		}
	}
	return Portable(pc, opt)
}

// detach makes a socket of a duplicate of conn's descriptor.
func detach(conn *net.UDPConn, opt Options) (_ *batched, err error) {
	original, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var fd int
	if err := control(original, func(o int) (err error) {
		fd, err = unix.FcntlInt(uintptr(o), unix.F_DUPFD_CLOEXEC, 0)
		return err
	}); err != nil {
		return nil, err
	}
	// os.NewFile hands a descriptor to the poller only if it is non-blocking just then.
	err = unix.SetNonblock(fd, false)
	file := os.NewFile(uintptr(fd), "udp")
	err = errors.Join(err, unix.SetNonblock(fd, true))
	bell, bellErr := newBell()
	s := &batched{local: conn.LocalAddr(), close: func() error { return errors.Join(bell.Close(), file.Close()) }}
	defer func() {
		if err != nil {
			_ = s.close()
		}
	}()
	if err = errors.Join(err, bellErr); err != nil {
		return nil, err
	}

	s.raw, _ = file.SyscallConn() // fails only for a nil file
	s.bell, _ = bell.SyscallConn()
	watch := unix.EpollEvent{Events: unix.EPOLLIN}
	if err := control(s.bell, func(ep int) error { return unix.EpollCtl(ep, unix.EPOLL_CTL_ADD, fd, &watch) }); err != nil {
		return nil, err
	}
	rewatch := func(ep uintptr) { _ = unix.EpollCtl(int(ep), unix.EPOLL_CTL_MOD, fd, &watch) }
	s.mute = func(muted bool) {
		if watch.Events = unix.EPOLLIN; muted {
			watch.Events = 0
		}
		_ = s.bell.Control(rewatch) // fails only once closed
	}
	return s, s.configure(opt)
}

// newBell returns an epoll descriptor that Go's poller can wait on.
func newBell() (*os.File, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	bell := os.NewFile(uintptr(fd), "epoll")
	// Only a file that the poller has taken supports deadlines.
	return bell, errors.Join(err, bell.SetReadDeadline(time.Time{}))
}

// configure sets the socket's options. All but the family are best effort.
func (s *batched) configure(opt Options) error {
	s.sendmmsg = sendmmsg
	s.init(s.raw, opt.Epoch)
	return control(s.raw, func(fd int) error {
		family, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
		s.inet6 = family == unix.AF_INET6
		clearOptions(fd)
		forbidFragments(uintptr(fd))
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
		// A kernel without the option would ignore it, and send one huge datagram.
		_, noSegment := unix.GetsockoptInt(fd, unix.IPPROTO_UDP, unix.UDP_SEGMENT)
		s.segment.Store(noSegment == nil)
		if !opt.Server {
			return err
		}
		growBuffer(fd, unix.SO_RCVBUF, unix.SO_RCVBUFFORCE, serverBuffer)
		growBuffer(fd, unix.SO_SNDBUF, unix.SO_SNDBUFFORCE, serverBuffer)
		// A server on every address must answer from the one that was dialled.
		if isWildcard(s.local) {
			if s.inet6 {
				_ = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
			} else {
				_ = unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
			}
		}
		return err
	})
}

// clearOptions undoes what a socket's last owner may have set, and we cannot work with.
func clearOptions(fd int) {
	// Trains would be cut short by the reader's small slots, and single datagrams cut up.
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_UDP, unix.UDP_GRO, 0)
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_UDP, unix.UDP_SEGMENT, 0)
	// One peer's ICMP error would fail a send to another, and unread reports fill the read buffer.
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_RECVERR, 0)
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVERR, 0)
}

// growBuffer raises a kernel buffer, past the system's limit if the process may.
func growBuffer(fd, option, forced, size int) {
	// The kernel reports twice what was asked for.
	have, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, option)
	if have >= 2*size || unix.SetsockoptInt(fd, unix.SOL_SOCKET, forced, size) == nil {
		return
	}
	// A request is silently cut to the limit, and the system's default may be above that.
	if granted, err := tryBuffer(option, size); err != nil || granted > have {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, option, size)
	}
}

// tryBuffer returns what asking for size would give, by asking on a spare socket.
func tryBuffer(option, size int) (granted int, err error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	err = unix.SetsockoptInt(fd, unix.SOL_SOCKET, option, size)
	granted, getErr := unix.GetsockoptInt(fd, unix.SOL_SOCKET, option)
	return granted, errors.Join(err, getErr, unix.Close(fd))
}

func control(raw syscall.RawConn, f func(fd int) error) (err error) {
	if closed := raw.Control(func(fd uintptr) { err = f(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

func (s *batched) LocalAddr() net.Addr { return s.local }
func (s *batched) Close() error        { return s.close() }

package carrier

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An mmsghdr is the kernel's struct mmsghdr.
type mmsghdr struct {
	unix.Msghdr
	n uint32
}

// An envelope is the memory that one mmsghdr points to, other than the data.
type envelope struct {
	iov     unix.Iovec
	name    unix.RawSockaddrInet6
	_       [0]uintptr // aligns what follows
	control [256]byte  // ours take 96 bytes, but the kernel may put a caller's first
}

// attach points m at the envelope, and the envelope at data.
func (e *envelope) attach(m *mmsghdr, data []byte, controlLen int) {
	e.iov.Base = unsafe.SliceData(data)
	e.iov.SetLen(len(data))
	m.Name, m.Namelen = (*byte)(unsafe.Pointer(&e.name)), unix.SizeofSockaddrInet6
	m.Iov, m.Iovlen = &e.iov, 1
	m.Control = &e.control[0]
	m.SetControllen(controlLen)
}

// The calls below never block, so they skip the scheduler's bookkeeping, which
// would wake its monitor thread and might hand our processor to another.

func recvmmsg(fd uintptr, messages []mmsghdr) (int, syscall.Errno) {
	return mmsg(unix.SYS_RECVMMSG, fd, messages)
}

func sendmmsg(fd uintptr, messages []mmsghdr) (int, syscall.Errno) {
	return mmsg(unix.SYS_SENDMMSG, fd, messages)
}

func mmsg(call, fd uintptr, messages []mmsghdr) (int, syscall.Errno) {
	for {
		n, _, errno := unix.RawSyscall6(call, fd,
			uintptr(unsafe.Pointer(&messages[0])), uintptr(len(messages)), unix.MSG_DONTWAIT, 0, 0)
		if errno == 0 {
			return int(n), 0
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}

func (e *envelope) port() []byte { return (*[2]byte)(unsafe.Pointer(&e.name.Port))[:] }

func (e *envelope) inet4() *unix.RawSockaddrInet4 {
	return (*unix.RawSockaddrInet4)(unsafe.Pointer(&e.name))
}

func (e *envelope) address() netip.AddrPort {
	port := binary.BigEndian.Uint16(e.port())
	if e.name.Family == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4(e.inet4().Addr), port)
	}
	ip := netip.AddrFrom16(e.name.Addr).Unmap()
	if e.name.Scope_id != 0 {
		ip = ip.WithZone(strconv.Itoa(int(e.name.Scope_id)))
	}
	return netip.AddrPortFrom(ip, port)
}

// setAddress writes to in the socket's family. An IPv6 address stays one even
// for an IPv4 socket, and the kernel refuses it.
func (e *envelope) setAddress(to netip.AddrPort, inet6 bool) {
	if ip := to.Addr(); inet6 || !ip.Is4() {
		e.name = unix.RawSockaddrInet6{Family: unix.AF_INET6, Addr: ip.As16(), Scope_id: scope(ip.Zone())}
	} else {
		*e.inet4() = unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: ip.As4()}
	}
	binary.BigEndian.PutUint16(e.port(), to.Port())
}

func scope(zone string) uint32 {
	if zone == "" {
		return 0
	}
	index, err := strconv.Atoi(zone)
	if err != nil {
		if ifi, err := net.InterfaceByName(zone); err == nil {
			index = ifi.Index
		}
	}
	return uint32(index)
}

// putControl writes a control message at offset at, and returns where the next goes.
func putControl[T any](e *envelope, at int, level, kind int32, value T) int {
	control, size := e.control[at:], int(unsafe.Sizeof(value))
	h := (*unix.Cmsghdr)(unsafe.Pointer(&control[0]))
	h.Level, h.Type = level, kind
	h.SetLen(unix.CmsgLen(size))
	*(*T)(unsafe.Pointer(&control[unix.CmsgLen(0)])) = value
	return at + unix.CmsgSpace(size)
}

// controlInfo are what the kernel says about a message. Each is zero if it did not.
type controlInfo struct {
	stamp   int64      // when it arrived, in Unix nanoseconds
	local   netip.Addr // where it was sent
	segment int        // the size of its datagrams, if it is a train of them
}

func (e *envelope) readControl(length int) (p controlInfo) {
	for control := e.control[:length]; len(control) > unix.CmsgLen(0); {
		h := (*unix.Cmsghdr)(unsafe.Pointer(&control[0]))
		size, value := int(h.Len)-unix.CmsgLen(0), unsafe.Pointer(&control[unix.CmsgLen(0)])
		switch {
		case size < 0 || int(h.Len) > len(control):
			return p
		case h.Level == unix.SOL_SOCKET && h.Type == unix.SCM_TIMESTAMPNS && size == int(unsafe.Sizeof(unix.Timespec{})):
			p.stamp = (*unix.Timespec)(value).Nano()
		case h.Level == unix.IPPROTO_IP && h.Type == unix.IP_PKTINFO && size == unix.SizeofInet4Pktinfo:
			p.local = netip.AddrFrom4((*unix.Inet4Pktinfo)(value).Spec_dst)
		case h.Level == unix.IPPROTO_IPV6 && h.Type == unix.IPV6_PKTINFO && size == unix.SizeofInet6Pktinfo:
			p.local = localAddress((*unix.Inet6Pktinfo)(value))
		case h.Level == unix.IPPROTO_UDP && h.Type == unix.UDP_GRO && size == 4:
			p.segment = int(*(*int32)(value))
		}
		control = control[min(unix.CmsgSpace(size), len(control)):]
	}
	return p
}

// localAddress keeps a link-local address's interface, without which the kernel will not send from it.
func localAddress(info *unix.Inet6Pktinfo) netip.Addr {
	ip := netip.AddrFrom16(info.Addr).Unmap()
	if ip.Is6() && ip.IsLinkLocalUnicast() {
		return ip.WithZone(strconv.Itoa(int(info.Ifindex)))
	}
	return ip
}

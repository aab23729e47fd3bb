package carrier

import "golang.org/x/sys/unix"

// forbidFragments makes a datagram that is too large for its path get lost, or
// every probe of the path's size would pass (RFC 8899, section 3). A socket
// of both families needs both options.
func forbidFragments(fd uintptr) {
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_MTU_DISCOVER, unix.IP_PMTUDISC_DO)
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IPV6, unix.IPV6_DONTFRAG, 1)
}

// sendFragments sends one message that the kernel knows to be too large for its
// IPv4 path. A handshake cannot be cut smaller, nor can the packets to a peer
// that keeps to one size. There is no such option for a single call; a probe that
// another goroutine slips through meanwhile is put right by the next to fail.
func (s *batched) sendFragments(fd uintptr, message []mmsghdr) (sent bool) {
	s.fragmenting.Lock()
	defer s.fragmenting.Unlock()
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_MTU_DISCOVER, unix.IP_PMTUDISC_WANT)
	_, errno := s.sendmmsg(fd, message)
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_MTU_DISCOVER, unix.IP_PMTUDISC_DO)
	return errno == 0
}

//go:build darwin || freebsd

package carrier

import "golang.org/x/sys/unix"

// forbidFragments sets don't-fragment for whichever families the socket has.
func forbidFragments(fd uintptr) {
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_DONTFRAG, 1)
	_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IPV6, unix.IPV6_DONTFRAG, 1)
}

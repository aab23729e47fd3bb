package carrier

import "syscall"

// dontFragment is both IP_DONTFRAGMENT and IPV6_DONTFRAG of ws2ipdef.h.
const dontFragment = 14

// forbidFragments sets don't-fragment for whichever families the socket has.
func forbidFragments(fd uintptr) {
	_ = syscall.SetsockoptInt(syscall.Handle(fd), syscall.IPPROTO_IP, dontFragment, 1)
	_ = syscall.SetsockoptInt(syscall.Handle(fd), syscall.IPPROTO_IPV6, dontFragment, 1)
}

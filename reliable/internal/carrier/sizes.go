//go:build unix || windows

package carrier

import (
	"net"
	"syscall"
)

// bufferSizes returns the sizes of a socket's kernel buffers, or 0 if it cannot tell.
func bufferSizes(udp *net.UDPConn) (read, write int) {
	if raw, err := udp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // fails only once closed
			read = sizeOption(syscall.GetsockoptInt, fd, syscall.SO_RCVBUF)
			write = sizeOption(syscall.GetsockoptInt, fd, syscall.SO_SNDBUF)
		})
	}
	return read, write
}

// sizeOption is generic because a descriptor is an int on Unix, and a Handle on Windows.
func sizeOption[FD ~int | ~uintptr](get func(fd FD, level, option int) (int, error), fd uintptr, option int) int {
	size, err := get(FD(fd), syscall.SOL_SOCKET, option)
	if err != nil {
		return 0
	}
	return size
}

//go:build linux || darwin

package web

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxUnsent is about the most that waits in the kernel, which otherwise takes megabytes.
const maxUnsent = 16 << 10

// limitUnsent makes writes to a TCP socket wait while the kernel has a backlog.
func limitUnsent(conn net.Conn) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return
	}
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // without the option, the connection's window is still a bound
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
		})
	}
}

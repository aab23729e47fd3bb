//go:build !linux

package socket

import "net"

type batchState struct{}

// Listen opens a socket.
func Listen(address string, opt Options) (Socket, error) {
	conn, err := listenUDP(address)
	if err != nil {
		return nil, err
	}
	return Portable(conn, opt), nil
}

// Adopt takes over a caller's socket.
func Adopt(pc net.PacketConn, opt Options) Socket { return Portable(pc, opt) }

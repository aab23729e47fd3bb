//go:build !linux

package carrier

import "net"

type batchState struct{}

// Listen opens a socket.
func Listen(address string, opt Options) (Carrier, error) {
	conn, err := listenUDP(address)
	if err != nil {
		return nil, err
	}
	return Portable(conn, opt), nil
}

// Adopt takes over a caller's socket.
func Adopt(pc net.PacketConn, opt Options) Carrier { return Portable(pc, opt) }

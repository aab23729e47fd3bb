package carrier

import "net"

const (
	// serverBuffer is the kernel buffer that a server asks for, each way. It
	// holds a tick of a few thousand clients.
	serverBuffer = 4 << 20

	// clientBuffer is what a portable client asks for, to read into. Some
	// systems start with 64 KiB, which one burst of a download overflows.
	clientBuffer = 1 << 20
)

// growBuffers raises a portable socket's kernel buffers, as far as the system allows.
func growBuffers(udp *net.UDPConn, server bool) {
	read, write := bufferSizes(udp)
	if !server {
		requestBuffer(read, clientBuffer, udp.SetReadBuffer)
		return
	}
	requestBuffer(read, serverBuffer, udp.SetReadBuffer)
	requestBuffer(write, serverBuffer, udp.SetWriteBuffer)
}

// requestBuffer halves its request until set accepts it, or it would gain nothing.
// macOS and the BSDs refuse a size above their limit, where Linux grants the limit.
func requestBuffer(have, want int, set func(int) error) {
	for want > have && set(want) != nil {
		want /= 2
	}
}

//go:build !unix && !windows

package carrier

import "net"

func bufferSizes(*net.UDPConn) (read, write int) { return 0, 0 }

//go:build !linux && !darwin && !js

package web

import "net"

// limitUnsent has no option to set here, so the connection's window is what bounds the kernel's backlog.
func limitUnsent(net.Conn) {}

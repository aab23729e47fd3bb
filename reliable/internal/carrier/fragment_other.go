//go:build !linux && !darwin && !freebsd && !windows

package carrier

// forbidFragments does nothing: the system may cut up a datagram that is too large for its path.
func forbidFragments(uintptr) {}

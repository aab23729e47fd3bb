package carrier

import "golang.org/x/sys/unix"

// nestedEpollWorks reports whether an epoll descriptor that is itself watched,
// as Go's poller watches, signals each time that it becomes ready. Some
// sandboxes forbid the nesting, and gVisor signals only the first time.
func nestedEpollWorks() bool {
	event, eventErr := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	defer unix.Close(event)
	inner, innerErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	defer unix.Close(inner)
	outer, outerErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	defer unix.Close(outer)
	if eventErr != nil || innerErr != nil || outerErr != nil ||
		unix.EpollCtl(inner, unix.EPOLL_CTL_ADD, event, &unix.EpollEvent{Events: unix.EPOLLIN}) != nil ||
		unix.EpollCtl(outer, unix.EPOLL_CTL_ADD, inner, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET}) != nil {
		return false
	}
	for range 2 {
		// A failed write or read shows as a missing signal.
		count := [8]byte{1, 0, 0, 0, 0, 0, 0, 1}
		_, _ = unix.Write(event, count[:])
		if n, _ := unix.EpollWait(outer, make([]unix.EpollEvent, 1), 0); n != 1 {
			return false
		}
		_, _ = unix.Read(event, count[:])
	}
	return true
}

// Package hub holds the sockets of a load generator's clients.
//
// On loopback a sender pays to wake the receiver, which a real server never
// does. So no thread ever waits on these sockets: the generator asks the hub to
// drain them, and a datagram costs every contender's server the same.
package hub

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// MaxDrain is the most sockets that one Drain serves.
const MaxDrain = 128

// A Hub is a set of sockets that lasts as long as the process.
// One goroutine drains it, and any may add to it.
type Hub struct {
	// In and Out count the datagrams of all its sockets.
	In, Out atomic.Int64

	epoll    int
	events   [MaxDrain]unix.EpollEvent
	handlers sync.Map // func() by descriptor
	steppers steppers
}

// New returns an empty hub.
func New() (*Hub, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return &Hub{epoll: fd, steppers: steppers{epoch: time.Now()}}, os.NewSyscallError("epoll_create1", err)
}

// Watch makes Drain call readable whenever a datagram waits on fd.
func (h *Hub) Watch(fd int, readable func()) error {
	h.handlers.Store(int32(fd), readable)
	event := unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)}
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(h.epoll, unix.EPOLL_CTL_ADD, fd, &event))
}

// Drain serves up to limit readable sockets, and as many stepped ones that are
// due. It returns how many, and never blocks.
func (h *Hub) Drain(limit int) int {
	n, err := unix.EpollWait(h.epoll, h.events[:min(limit, MaxDrain)], 0)
	if errors.Is(err, unix.EINTR) {
		return 0
	}
	for _, event := range h.events[:n] {
		readable, _ := h.handlers.Load(event.Fd)
		readable.(func())()
	}
	return n + h.steppers.sweep(limit)
}

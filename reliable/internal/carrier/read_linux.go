package carrier

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// trainSlots is the fewest messages in a read that show a bulk stream.
const trainSlots = 16

// A reader drains a socket with recvmmsg. While the socket is quiet it waits
// for its bell; while it is busy, it naps and comes back (see cadence).
type reader struct {
	slots
	bell    syscall.RawConn // readable when the socket is
	mute    func(muted bool)
	closed  error
	cadence cadence
	backlog backlog
	taps    sync.Pool

	rung func(uintptr) bool // bound once, so that passing it does not allocate
}

func (r *reader) init(source syscall.RawConn, epoch time.Time) {
	r.slots.init(source, epoch)
	r.rung = func(uintptr) bool {
		r.closed = r.fill()
		return r.closed != nil || r.errno != unix.EAGAIN
	}
	r.resize(2, ReadSize)
}

// grow follows a read that filled every slot. A client that only plays never needs many.
//
// Once one peer alone fills them with large datagrams, the kernel is asked to
// hand its trains over whole. That takes slots too large to give every socket.
func (r *reader) grow() {
	stream := r.n >= trainSlots && !slices.ContainsFunc(r.datagrams, func(d Datagram) bool {
		return d.Path != r.datagrams[0].Path
	}) && len(r.datagrams[0].Data) >= wire.MinDatagram
	switch {
	case stream && r.size < maxUDP:
		r.resize(r.n, maxUDP)
		_ = control(r.source, func(fd int) error { return unix.SetsockoptInt(fd, unix.IPPROTO_UDP, unix.UDP_GRO, 1) })
	case !stream && r.n < BatchSize:
		r.resize(2*r.n, r.size)
	}
}

func (r *reader) Read() ([]Datagram, bool, error) {
	wasFull := r.full()
	if wasFull {
		r.grow()
	}
	wasNapping := r.cadence.napping
	if wasNapping {
		if !wasFull {
			time.Sleep(Nap)
		}
		r.rung(0)
	} else if err := r.bell.Read(r.rung); err != nil {
		r.n = 0
		return nil, false, err
	}
	if r.closed != nil {
		return nil, false, r.closed
	}

	datagrams, now := r.collect()
	r.backlog.observe(datagrams, !r.full())
	r.cadence.observe(now, datagrams, !r.full())
	if r.Backlogged() {
		r.cadence.napping = true // the bell would only ring for those who read through taps
	}
	if r.cadence.napping != wasNapping {
		r.mute(r.cadence.napping)
	}
	if r.failed() {
		return nil, false, os.NewSyscallError("recvmmsg", r.errno)
	}
	return datagrams, r.cadence.napping, nil
}

package socket

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// A reader drains a socket with recvmmsg. While the socket is quiet it waits
// for its bell; while it is busy, it naps and comes back (see cadence).
type reader struct {
	source syscall.RawConn
	bell   syscall.RawConn // readable when the socket is
	mute   func(muted bool)
	epoch  time.Time

	messages  []mmsghdr
	envelopes []envelope
	datagrams []Datagram
	data      []byte

	n       int // the result of the last recvmmsg
	errno   syscall.Errno
	closed  error
	emptyAt mono.Time // when the socket was last seen drained
	cadence cadence

	// Methods bound once, so that passing them does not allocate.
	receive func(fd uintptr)
	rung    func(uintptr) bool
}

func (r *reader) init(source syscall.RawConn, epoch time.Time) {
	r.source, r.epoch = source, epoch
	r.receive = func(fd uintptr) { r.n, r.errno = recvmmsg(fd, r.messages) }
	r.rung = func(uintptr) bool {
		r.closed = r.source.Control(r.receive)
		return r.closed != nil || r.errno != unix.EAGAIN
	}
	r.resize(2)
}

// resize makes room for n datagrams a call. A client never needs many.
func (r *reader) resize(n int) {
	r.messages, r.envelopes = make([]mmsghdr, n), make([]envelope, n)
	r.datagrams, r.data = make([]Datagram, n), make([]byte, n*ReadSize)
	r.rearm(n)
}

// rearm restores the lengths that the kernel overwrote in the first n messages.
func (r *reader) rearm(n int) {
	for i := range n {
		e := &r.envelopes[i]
		e.attach(&r.messages[i], r.data[i*ReadSize:][:ReadSize], int(unsafe.Sizeof(e.control)))
	}
}

func (r *reader) Read() ([]Datagram, bool, error) {
	full := r.n == len(r.messages)
	if full && r.n < BatchSize {
		r.resize(2 * r.n)
	}
	wasNapping := r.cadence.napping
	if wasNapping {
		if !full {
			time.Sleep(nap)
		}
		r.rung(0)
	} else if err := r.bell.Read(r.rung); err != nil {
		return nil, false, err
	}
	if r.closed != nil {
		return nil, false, r.closed
	}

	wall := time.Now()
	now := mono.Time(wall.Sub(r.epoch))
	datagrams := r.collect(now, wall.UnixNano())
	drained := r.n < len(r.messages)
	if drained {
		r.emptyAt = now
	}
	if r.cadence.observe(now, datagrams, drained); r.cadence.napping != wasNapping {
		r.mute(r.cadence.napping)
	}
	if r.errno != 0 && r.errno != unix.EAGAIN {
		return nil, false, os.NewSyscallError("recvmmsg", r.errno)
	}
	return datagrams, r.cadence.napping, nil
}

func (r *reader) collect(now mono.Time, wall int64) []Datagram {
	for i := range r.n {
		m, e, d := &r.messages[i], &r.envelopes[i], &r.datagrams[i]
		stamp, local := e.readControl(int(m.Controllen))
		d.Data, d.At = r.data[i*ReadSize:][:m.n], now
		d.Path.Remote, d.Path.Local = e.address(), local
		if stamp != 0 {
			d.At = arrival(now, time.Duration(wall-stamp), r.emptyAt)
		}
	}
	r.rearm(r.n)
	return r.datagrams[:r.n]
}

// arrival places a kernel timestamp on our clock. The kernel uses the wall
// clock, which can step, so an age that cannot be true is not believed.
func arrival(now mono.Time, age time.Duration, emptyAt mono.Time) mono.Time {
	const doubt = 50 * time.Millisecond // emptyAt is read after the fact
	if age < 0 || age > now.Sub(emptyAt)+doubt {
		return now
	}
	return now.Add(-age)
}

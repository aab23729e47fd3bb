package carrier

import (
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// trainSlots is the fewest messages in a read that show a bulk stream.
const trainSlots = 16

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
	slot      int // bytes of data for each message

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
	case stream && r.slot < maxUDP:
		r.resize(r.n, maxUDP)
		_ = control(r.source, func(fd int) error { return unix.SetsockoptInt(fd, unix.IPPROTO_UDP, unix.UDP_GRO, 1) })
	case !stream && r.n < BatchSize:
		r.resize(2*r.n, r.slot)
	}
}

// resize makes room for n messages a call.
func (r *reader) resize(n, slot int) {
	r.messages, r.envelopes = make([]mmsghdr, n), make([]envelope, n)
	r.data, r.slot = make([]byte, n*slot), slot
	r.rearm(n)
}

// rearm restores the lengths that the kernel overwrote in the first n messages.
func (r *reader) rearm(n int) {
	for i := range n {
		e := &r.envelopes[i]
		e.attach(&r.messages[i], r.data[i*r.slot:][:r.slot], len(e.control))
	}
}

func (r *reader) Read() ([]Datagram, bool, error) {
	full := r.n == len(r.messages)
	if full {
		r.grow()
	}
	wasNapping := r.cadence.napping
	if wasNapping {
		if !full {
			time.Sleep(nap)
		}
		r.rung(0)
	} else if err := r.bell.Read(r.rung); err != nil {
		r.n = 0
		return nil, false, err
	}
	if r.closed != nil {
		r.n = 0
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
	r.datagrams = r.datagrams[:0]
	for i := range r.n {
		m, e := &r.messages[i], &r.envelopes[i]
		info, data := e.readControl(int(m.Controllen)), r.data[i*r.slot:][:m.n]
		path, at := wire.Path{Remote: e.address(), Local: info.local}, now
		if info.stamp != 0 {
			at = arrival(now, time.Duration(wall-info.stamp), r.emptyAt)
		}
		for ; 0 < info.segment && info.segment < len(data); data = data[info.segment:] {
			r.datagrams = append(r.datagrams, Datagram{data[:info.segment], path, at})
		}
		r.datagrams = append(r.datagrams, Datagram{data, path, at})
	}
	r.rearm(r.n)
	return r.datagrams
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

package carrier

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// slots are the memory that one goroutine's recvmmsg fills.
type slots struct {
	source syscall.RawConn
	epoch  time.Time

	messages  []mmsghdr
	envelopes []envelope
	datagrams []Datagram
	data      []byte
	size      int // bytes of data for each message

	n       int // the result of the last recvmmsg
	errno   syscall.Errno
	emptyAt mono.Time // when the socket was last seen drained

	receive func(fd uintptr) // bound once, so that passing it does not allocate
}

func (s *slots) init(source syscall.RawConn, epoch time.Time) {
	s.source = source
	s.epoch = epoch
	s.receive = func(fd uintptr) { s.n, s.errno = recvmmsg(fd, s.messages) }
}

// resize makes room for n messages a call.
func (s *slots) resize(n, size int) {
	s.messages = make([]mmsghdr, n)
	s.envelopes = make([]envelope, n)
	s.data = make([]byte, n*size)
	s.size = size
	s.rearm(n)
}

// rearm restores the lengths that the kernel overwrote in the first n messages.
func (s *slots) rearm(n int) {
	for i := range n {
		e := &s.envelopes[i]
		e.attach(&s.messages[i], s.data[i*s.size:][:s.size], len(e.control))
	}
}

// fill reads what is waiting. It fails only if the socket is closed.
func (s *slots) fill() error {
	s.n = 0
	return s.source.Control(s.receive)
}

// full reports whether the last fill may have left more behind.
func (s *slots) full() bool { return s.n == len(s.messages) }

// failed reports whether the last fill met an error other than an empty socket.
func (s *slots) failed() bool { return s.errno != 0 && s.errno != unix.EAGAIN }

// collect returns the datagrams of the last fill, and the time.
func (s *slots) collect() ([]Datagram, mono.Time) {
	wall := time.Now()
	now := mono.Time(wall.Sub(s.epoch))
	s.datagrams = s.datagrams[:0]
	for i := range s.n {
		m := &s.messages[i]
		e := &s.envelopes[i]
		info := e.readControl(int(m.Controllen))
		path := wire.Path{Remote: e.address(), Local: info.local}
		at := now
		if info.stamp != 0 {
			at = arrival(now, time.Duration(wall.UnixNano()-info.stamp), s.emptyAt)
		}
		data := s.data[i*s.size:][:m.n]
		for ; 0 < info.segment && info.segment < len(data); data = data[info.segment:] {
			s.datagrams = append(s.datagrams, Datagram{data[:info.segment], path, at})
		}
		s.datagrams = append(s.datagrams, Datagram{data, path, at})
	}
	s.rearm(s.n)
	if !s.full() {
		s.emptyAt = now
	}
	return s.datagrams, now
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

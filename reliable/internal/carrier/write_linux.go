package carrier

import (
	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// maxTrain is the most bytes that the kernel will segment from one message.
const maxTrain = 65000

// batchState is the kernel's view of a Batch. It lives there, not in the
// socket, so that rooms write side by side without a lock.
type batchState struct {
	messages  []mmsghdr
	envelopes []envelope
	counts    []int // datagrams in each message

	socket *batched
	failed int
	send   func(fd uintptr) // Batch.send, bound once so that calling it does not allocate
}

func (s *batched) Write(b *Batch) int {
	if b.sys.send == nil {
		b.sys.send = b.send
	}
	b.sys.socket, b.sys.failed = s, 0
	if s.raw.Control(b.sys.send) != nil {
		return b.Len()
	}
	return b.sys.failed
}

// send gives every datagram one chance. sendmmsg stops at the first message
// that fails, and reports the error only when that message comes first.
func (b *Batch) send(fd uintptr) {
	sys, s := &b.sys, b.sys.socket
	rest, suspect := b.entries, false
	b.address(rest, s.segment.Load())
	for i := 0; i < len(sys.messages); {
		n, errno := s.sendmmsg(fd, sys.messages[i:])
		switch {
		case errno == 0:
			if suspect {
				s.segment.Store(false) // alone they go, so the offload was at fault
			}
		case sys.counts[i] > 1 && (errno == unix.EIO || errno == unix.EINVAL || errno == unix.EMSGSIZE):
			// EIO is a device that cannot segment. The others are one peer's narrow
			// path, and say nothing of the rest.
			b.address(rest, false)
			i, suspect = 0, errno == unix.EIO
			continue
		case errno == unix.EMSGSIZE && rest[0].end-rest[0].start <= wire.SafeDatagram && s.sendFragments(fd, sys.messages[i:i+1]):
			n = 1
		default:
			sys.failed += sys.counts[i]
			n = 1
		}
		for _, count := range sys.counts[i : i+n] {
			rest = rest[count:]
		}
		i, suspect = i+n, false
	}
}

// address makes a message of each datagram or, with segment, of each train.
func (b *Batch) address(entries []entry, segment bool) {
	sys := &b.sys
	if len(sys.envelopes) < len(entries) {
		n := min(2*len(entries), max(len(entries), BatchSize))
		sys.messages, sys.envelopes, sys.counts = make([]mmsghdr, n), make([]envelope, n), make([]int, n)
	}
	sys.messages, sys.counts = sys.messages[:0], sys.counts[:0]
	for len(entries) > 0 {
		first, count := &entries[0], 1
		if segment {
			count = train(entries)
		}
		i := len(sys.messages)
		sys.messages, sys.counts = sys.messages[:i+1], append(sys.counts, count)
		e, controlLen := &sys.envelopes[i], 0
		e.setAddress(first.path.Remote, sys.socket.inet6)
		switch local := first.path.Local; {
		case !local.IsValid():
		case sys.socket.inet6:
			source := unix.Inet6Pktinfo{Addr: local.As16(), Ifindex: scope(local.Zone())}
			controlLen = putControl(e, 0, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, source)
		case local.Is4():
			controlLen = putControl(e, 0, unix.IPPROTO_IP, unix.IP_PKTINFO, unix.Inet4Pktinfo{Spec_dst: local.As4()})
		}
		if count > 1 {
			controlLen = putControl(e, controlLen, unix.IPPROTO_UDP, unix.UDP_SEGMENT, uint16(first.end-first.start))
		}
		e.attach(&sys.messages[i], b.data[first.start:entries[count-1].end], controlLen)
		entries = entries[count:]
	}
}

// train counts the leading datagrams that the kernel can cut from one message:
// to one peer, end to end in memory, and of one size, but for a shorter last one.
func train(entries []entry) int {
	first := &entries[0]
	size, n := first.end-first.start, 1
	for ; n < min(len(entries), BatchSize); n++ {
		e, previous := &entries[n], &entries[n-1]
		if e.path != first.path || e.start != previous.end || e.end-e.start > size || previous.end-previous.start < size || e.end-first.start > maxTrain {
			break
		}
	}
	return n
}

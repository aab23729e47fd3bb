package carrier

import (
	"net"
	"net/netip"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// mocked returns a socket whose kernel is shown each message first, and may refuse it.
func mocked(t *testing.T, segment bool, refuse func(m *mmsghdr) syscall.Errno) (*batched, *net.UDPConn) {
	s := Adopt(openUDP(t, "udp4", "127.0.0.1:0"), Options{}).(*batched)
	s.segment.Store(segment)
	s.sendmmsg = func(fd uintptr, messages []mmsghdr) (int, syscall.Errno) {
		for i := range messages {
			if errno := refuse(&messages[i]); errno != 0 && i == 0 {
				return 0, errno
			} else if errno != 0 {
				return sendmmsg(fd, messages[:i])
			}
		}
		return sendmmsg(fd, messages)
	}
	return s, openUDP(t, "udp4", "127.0.0.1:0")
}

func TestOneFailedEntryDoesNotHoldBackItsBatch(t *testing.T) {
	for _, errno := range []syscall.Errno{unix.ENETUNREACH, unix.EHOSTUNREACH, unix.ENOBUFS, unix.EAGAIN, unix.EIO} {
		s, peer := mocked(t, false, func(m *mmsghdr) syscall.Errno {
			if *m.Iov.Base == 3 {
				return errno
			}
			return 0
		})
		b, want := batchOf(addrOf(peer), slices.Repeat([]int{100}, 8)...)
		assert.Equal(t, 1, s.Write(b))
		assert.Equal(t, slices.Delete(want, 3, 4), drain(t, s, peer))
	}
}

func TestEveryDatagramLeavesOnceWhenOffloadFails(t *testing.T) {
	trains := 0
	s, peer := mocked(t, true, func(m *mmsghdr) syscall.Errno {
		if m.Controllen > 0 {
			trains++
			return unix.EIO
		}
		return 0
	})
	b, want := batchOf(addrOf(peer), 50, 1200, 1200, 1200, 80, 900, 900)
	assert.Zero(t, s.Write(b))
	assert.Equal(t, want, drain(t, s, peer))
	assert.Positive(t, trains)

	trains = 0
	assert.Zero(t, s.Write(b))
	assert.Equal(t, want, drain(t, s, peer))
	assert.Zero(t, trains, "it is not tried again")
}

func TestAnUnreachablePeerDoesNotTurnOffloadOff(t *testing.T) {
	s, peer := mocked(t, true, func(*mmsghdr) syscall.Errno { return unix.EINVAL })
	b, _ := batchOf(addrOf(peer), 1200, 1200, 1200)
	assert.Equal(t, 3, s.Write(b))
	assert.True(t, s.segment.Load())
}

func TestEveryDatagramLeavesOnceWhenACallTakesOneAtATime(t *testing.T) {
	s, peer := Adopt(openUDP(t, "udp4", "127.0.0.1:0"), Options{}).(*batched), openUDP(t, "udp4", "127.0.0.1:0")
	s.sendmmsg = func(fd uintptr, messages []mmsghdr) (int, syscall.Errno) { return sendmmsg(fd, messages[:1]) }
	b, want := batchOf(addrOf(peer), slices.Repeat([]int{10, 20, 20, 30}, 20)...)
	assert.Zero(t, s.Write(b))
	assert.Equal(t, want, drain(t, s, peer))
}

func TestATrainStaysWithinWhatTheKernelWillCut(t *testing.T) {
	to := addrOf(openUDP(t, "udp4", "127.0.0.1:0"))
	for want, sizes := range map[int][]int{
		1:  {100, 101},
		2:  {100, 99, 99},
		44: slices.Repeat([]int{1452}, 64), // 65,000 bytes
		64: slices.Repeat([]int{10}, 70),   // UDP_MAX_SEGMENTS
	} {
		b, _ := batchOf(to, sizes...)
		assert.Equal(t, want, train(b.entries))
	}
}

func TestOnlyALinkLocalSourceNamesItsInterface(t *testing.T) {
	for dialled, want := range map[string]string{"fe80::1": "fe80::1%7", "2001:db8::1": "2001:db8::1", "169.254.0.1": "169.254.0.1"} {
		var in envelope
		info := unix.Inet6Pktinfo{Addr: netip.MustParseAddr(dialled).As16(), Ifindex: 7}
		b := Batch{sys: batchState{socket: &batched{inet6: true}}}
		b.Add([]byte{1}, wire.Path{Local: in.readControl(putControl(&in, 0, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, info)).local})
		b.address(b.entries, false)
		out := b.sys.envelopes[0].readControl(int(b.sys.messages[0].Controllen))
		assert.Equal(t, want, out.local.String())
	}
}

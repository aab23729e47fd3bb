package netsim

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"sync"
	"time"
)

// dice is a link's random stream. It uses only the generator's raw output and
// exact arithmetic, so a seed means the same on every CPU and Go release.
type dice struct {
	rand.PCG
}

// chance reports true with probability p. It draws nothing when p is zero.
func (d *dice) chance(p float64) bool {
	return p > 0 && float64(d.Uint64()>>11) < p*(1<<53)
}

// below returns a number in [0, n).
func (d *dice) below(n uint64) uint64 {
	hi, _ := bits.Mul64(d.Uint64(), n)
	return hi
}

// between returns a duration in [lo, hi].
func (d *dice) between(lo, hi time.Duration) time.Duration {
	return lo + time.Duration(d.below(uint64(hi-lo)+1))
}

// exponential returns a number from the exponential distribution of mean 1. It
// is von Neumann's method, which needs only comparisons: a draw is kept if the
// falling run that it starts has an odd length, and each failure adds one.
func (d *dice) exponential() float64 {
	for whole := 0.0; ; whole++ {
		first := d.Uint64()
		last, odd := first, true
		for next := d.Uint64(); next < last; next = d.Uint64() {
			last, odd = next, !odd
		}
		if odd {
			return whole + float64(first>>11)/(1<<53)
		}
	}
}

// A stream is a socket's source of random bytes, safe for concurrent use.
type stream struct {
	mu  sync.Mutex
	src rand.ChaCha8
}

// A packedAddr is an address in 18 bytes. The network keeps one for every address ever used.
type packedAddr struct {
	ip   [16]byte
	port uint16
}

// seed keys the stream by network, address and how many sockets had that
// address before. Other sockets therefore have no effect on it, and a
// restarted server does not repeat its predecessor's keys.
func (s *stream) seed(network uint64, addr packedAddr, generation uint32) {
	var key [32]byte
	copy(key[:], addr.ip[:])
	binary.LittleEndian.PutUint64(key[16:], network)
	binary.LittleEndian.PutUint32(key[24:], generation)
	binary.LittleEndian.PutUint16(key[28:], addr.port)
	s.src.Seed(key)
}

// split returns a stream for one of the socket's links.
func (s *stream) split() dice {
	return dice{*rand.NewPCG(s.src.Uint64(), s.src.Uint64())}
}

func (s *stream) Read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.src.Read(p)
}

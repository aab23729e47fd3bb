package reliable

import (
	"sync/atomic"
	"time"
)

// Stats are a connection's figures. Bytes are UDP payload.
type Stats struct {
	RTT     time.Duration // smoothed, without the time that acks waited for a tick
	Jitter  time.Duration // the mean deviation of round trips from RTT
	Loss    float64       // the share of our last few hundred packets that were lost, from 0 to 1
	Silence time.Duration // since the peer was last heard; an idle one is heard every few seconds

	SendRate    float64 // bytes a second, over the last second
	ReceiveRate float64

	Window   int // bytes that congestion control allows in flight
	InFlight int // bytes sent whose fate is not yet known
	Queued   int // bytes of messages that wait to be sent or acknowledged
	Unread   int // events that wait for Poll

	PacketsSent     uint64
	PacketsReceived uint64
	PacketsLost     uint64 // of those sent
	BytesSent       uint64
	BytesReceived   uint64
}

// Stats returns the connection's figures.
func (c *Conn) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Stats(c.session.Stats(c.e.driver.now()))
}

// EndpointStats are an endpoint's figures. The counters only grow, and cover
// every datagram, handshakes and junk included.
type EndpointStats struct {
	Conns      int    // that have not ended, accepted or dialled
	Handshakes int    // remembered just now, finished or not
	Refused    uint64 // handshakes

	Memory       int64  // bytes that count against MaxMemory just now
	SlowedMemory uint64 // messages and packets that were turned away to stay within it
	ClosedMemory uint64 // connections closed with ErrMemory

	PacketsSent     uint64
	PacketsReceived uint64
	BytesSent       uint64
	BytesReceived   uint64
	SendErrors      uint64 // packets that the socket would not take; they count as loss
	ReadErrors      uint64

	// Received packets that were dropped, by cause.
	DroppedMalformed uint64 // not ours, or of an impossible size
	DroppedUnknown   uint64 // for no connection or handshake that we have
	DroppedForged    uint64 // failed authentication, or had a bad cookie; damage looks the same
	DroppedReplayed  uint64 // seen before, or too late to tell
	DroppedOverload  uint64 // beyond MaxHandshakes
}

type counters struct {
	packetsSent, bytesSent, sendErrors             atomic.Uint64
	packetsReceived, bytesReceived, readErrors     atomic.Uint64
	malformed, unknown, forged, replayed, overload atomic.Uint64
	refused, closedMemory                          atomic.Uint64
}

// Stats returns the endpoint's figures.
func (e *Endpoint) Stats() EndpointStats {
	c := &e.counters
	stats := EndpointStats{
		Refused:          c.refused.Load(),
		Memory:           e.core.Memory.Used(),
		SlowedMemory:     e.core.Memory.Refusals(),
		ClosedMemory:     c.closedMemory.Load(),
		PacketsSent:      c.packetsSent.Load(),
		PacketsReceived:  c.packetsReceived.Load(),
		BytesSent:        c.bytesSent.Load(),
		BytesReceived:    c.bytesReceived.Load(),
		SendErrors:       c.sendErrors.Load(),
		ReadErrors:       c.readErrors.Load(),
		DroppedMalformed: c.malformed.Load(),
		DroppedUnknown:   c.unknown.Load(),
		DroppedForged:    c.forged.Load(),
		DroppedReplayed:  c.replayed.Load(),
		DroppedOverload:  c.overload.Load(),
	}
	_, stats.Conns = e.conns.count()
	if e.acceptor != nil {
		stats.Handshakes = e.acceptor.handshakes()
	}
	return stats
}

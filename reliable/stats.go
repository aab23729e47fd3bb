package reliable

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/session"
)

// Stats are a connection's figures. Bytes are UDP payload.
type Stats struct {
	RTT     time.Duration // smoothed, without the time that acks waited for a tick
	Jitter  time.Duration // the mean deviation of round trips from RTT
	Loss    float64       // the share of our last few hundred packets that were lost, from 0 to 1
	Silence time.Duration // since the peer was last heard; an idle one is heard every few seconds

	SendRate    float64 // bytes a second, over the last second
	ReceiveRate float64

	MaxDatagram int // the largest that we send, which follows the path
	Window      int // bytes that congestion control allows in flight
	InFlight    int // bytes sent whose fate is not yet known
	Queued      int // bytes of messages that wait to be sent or acknowledged
	Unread      int // events that wait for Poll

	PacketsSent     uint64
	PacketsReceived uint64
	PacketsLost     uint64 // of those sent
	BytesSent       uint64
	BytesReceived   uint64
}

// Stats returns the connection's figures.
func (c *Conn) Stats() Stats {
	var stats Stats
	c.driver().View(func(s *session.Session) { stats = Stats(s.Stats(c.driver().Endpoint().Now())) })
	return stats
}

// EndpointStats are an endpoint's figures. The counters only grow, and cover
// every datagram, handshakes and junk included.
type EndpointStats struct {
	Conns      int    // that have not ended, accepted or dialled
	Handshakes int    // remembered just now, finished or not
	Refused    uint64 // handshakes

	RefusedAddressLimit uint64 // of those, with ErrAddressLimit
	ClosedUserLimit     uint64 // connections closed with ErrUserLimit

	Memory       int64  // bytes that count against MaxMemory just now
	SlowedMemory uint64 // messages and packets that were turned away to stay within it
	ClosedMemory uint64 // connections closed with ErrMemory

	// BulkLimit is the bytes a second that all Bulk channels are held to just now,
	// by a full uplink or by MaxBulkRate. Zero means no limit.
	BulkLimit int64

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
	DroppedOverload  uint64 // beyond MaxHandshakes, or an address's share of them
}

// Stats returns the endpoint's figures.
func (e *Endpoint) Stats() EndpointStats { return EndpointStats(e.driver().Stats()) }

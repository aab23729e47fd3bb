package driver

import "sync/atomic"

type counters struct {
	packetsSent, bytesSent, sendErrors                atomic.Uint64
	packetsReceived, bytesReceived, readErrors        atomic.Uint64
	malformed, unknown, forged, replayed, overload    atomic.Uint64
	refused, refusedAddress, closedUser, closedMemory atomic.Uint64
	batchesSent, timersFired, helpersStarted          atomic.Uint64

	open atomic.Int64 // connections that have not ended
}

// Stats are the figures that reliable.EndpointStats documents.
type Stats struct {
	Conns      int
	Handshakes int
	Refused    uint64

	RefusedAddressLimit uint64
	ClosedUserLimit     uint64

	Memory       int64
	SlowedMemory uint64
	ClosedMemory uint64

	BulkLimit int64

	PacketsSent     uint64
	PacketsReceived uint64
	BytesSent       uint64
	BytesReceived   uint64
	SendErrors      uint64
	ReadErrors      uint64

	DroppedMalformed uint64
	DroppedUnknown   uint64
	DroppedForged    uint64
	DroppedReplayed  uint64
	DroppedOverload  uint64
}

// Stats returns the endpoint's figures.
func (e *Endpoint) Stats() Stats {
	c := &e.counters
	stats := Stats{
		Conns:               int(c.open.Load()),
		Refused:             c.refused.Load(),
		RefusedAddressLimit: c.refusedAddress.Load(),
		ClosedUserLimit:     c.closedUser.Load(),
		Memory:              e.config.Session.Memory.Used(),
		SlowedMemory:        e.config.Session.Memory.Refusals(),
		ClosedMemory:        c.closedMemory.Load(),
		BulkLimit:           int64(e.config.Session.Uplink.Limit()),
		PacketsSent:         c.packetsSent.Load(),
		PacketsReceived:     c.packetsReceived.Load(),
		BytesSent:           c.bytesSent.Load(),
		BytesReceived:       c.bytesReceived.Load(),
		SendErrors:          c.sendErrors.Load(),
		ReadErrors:          c.readErrors.Load(),
		DroppedMalformed:    c.malformed.Load(),
		DroppedUnknown:      c.unknown.Load(),
		DroppedForged:       c.forged.Load(),
		DroppedReplayed:     c.replayed.Load(),
		DroppedOverload:     c.overload.Load(),
	}
	if a := e.acceptor; a != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		stats.Handshakes = a.server.Attempts()
	}
	return stats
}

// Costs are what the driver itself has spent. Tests hold it to them without a stopwatch.
type Costs struct {
	BatchesSent    uint64
	TimersFired    uint64
	HelpersStarted uint64 // to read a carrier
	TableEntries   int    // held just now, for connections, handshakes and timers
}

// Costs returns the driver's costs so far.
func (e *Endpoint) Costs() Costs {
	costs := Costs{
		BatchesSent:    e.counters.batchesSent.Load(),
		TimersFired:    e.counters.timersFired.Load(),
		HelpersStarted: e.counters.helpersStarted.Load(),
		TableEntries:   e.routes.Size() + e.timers.Len(),
	}
	if a := e.acceptor; a != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		costs.TableEntries += a.server.Size()
	}
	return costs
}

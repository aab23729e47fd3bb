package session

import (
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
)

// rateWindow is the time that rates are averaged over.
const rateWindow = time.Second

// Stats are a session's figures. The public type of the same name explains them.
type Stats struct {
	RTT             time.Duration
	Jitter          time.Duration
	Loss            float64
	Silence         time.Duration
	SendRate        float64
	ReceiveRate     float64
	MaxDatagram     int
	Window          int
	InFlight        int
	Queued          int
	Unread          int
	PacketsSent     uint64
	PacketsReceived uint64
	PacketsLost     uint64
	BytesSent       uint64
	BytesReceived   uint64
}

// A meter counts one direction's traffic.
type meter struct {
	packets, bytes    uint64
	current, previous uint32 // bytes in this rateWindow and the last
}

type counters struct {
	out, in meter
	since   mono.Time // when the current rateWindow began
	full    bool      // whether one has ended yet
}

func (c *counters) sent(now mono.Time, size int)     { c.count(now, &c.out, size) }
func (c *counters) received(now mono.Time, size int) { c.count(now, &c.in, size) }

func (c *counters) count(now mono.Time, m *meter, size int) {
	c.roll(now)
	m.packets++
	m.bytes += uint64(size)
	m.current += uint32(size)
}

func (c *counters) roll(now mono.Time) {
	elapsed := now.Sub(c.since)
	if elapsed < rateWindow {
		return
	}
	for _, m := range [...]*meter{&c.out, &c.in} {
		m.previous, m.current = m.current, 0
		if elapsed >= 2*rateWindow {
			m.previous = 0
		}
	}
	c.since, c.full = c.since.Add(elapsed.Truncate(rateWindow)), true
}

// rate slides a window over the two counts, taking the older as evenly spread.
func (c *counters) rate(now mono.Time, m *meter) float64 {
	part := max(0, now.Sub(c.since).Seconds()/rateWindow.Seconds())
	if !c.full {
		return float64(m.current) / (max(part, 0.1) * rateWindow.Seconds())
	}
	return (float64(m.current) + float64(m.previous)*(1-part)) / rateWindow.Seconds()
}

// Stats returns the session's figures.
func (s *Session) Stats(now mono.Time) Stats {
	c := &s.counters
	c.roll(now)
	st := Stats{
		RTT:             s.ledger.RTT.Smoothed,
		Jitter:          s.ledger.RTT.Variation,
		Loss:            s.ledger.LossRate(),
		SendRate:        c.rate(now, &c.out),
		ReceiveRate:     c.rate(now, &c.in),
		MaxDatagram:     s.mtu.Size(),
		Window:          s.throttle.control.Window(),
		Unread:          s.Events(),
		PacketsSent:     c.out.packets,
		PacketsReceived: c.in.packets,
		PacketsLost:     s.ledger.LostPackets(),
		BytesSent:       c.out.bytes,
		BytesReceived:   c.in.bytes,
	}
	st.InFlight, _ = s.ledger.InFlight()
	st.Queued = s.channels.Queued()
	if s.datagram > 0 {
		st.Silence = max(0, now.Sub(s.alive.heardAt))
	}
	return st
}

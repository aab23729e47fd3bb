package replay

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A run is sampled four times a second, or less often if that would exceed maxSamples.
const maxSamples = 400

// A meter reads the server's counters as a session plays.
type meter struct {
	*session
	stride int // ticks in a sample

	start, previous reading // before the first tick, and at the last sample
	sampled         int     // ticks up to the last sample
	rtt, loss       float64 // summed over the ticks since
	samples         []Sample

	totalRTT float64 // over the ticks at which every client had acked
	rttTicks int
}

// A reading is the server's counters, as a mean over its clients.
type reading struct {
	stateBytes, wireBytes, packets, lost float64
	rttMillis, recentLoss                float64
}

func newMeter(s *session) *meter {
	m := &meter{session: s, stride: int(math.Ceil(max(s.Hz/4, float64(s.scene.Ticks())/maxSamples)))}
	m.start = m.read()
	m.previous = m.start
	return m
}

func (m *meter) read() (r reading) {
	n := float64(len(m.server.peers))
	for _, p := range m.server.peers {
		stats := p.conn.Stats()
		r.wireBytes += float64(stats.BytesSent) / n
		r.packets += float64(stats.PacketsSent) / n
		r.lost += float64(stats.PacketsLost) / n
		r.rttMillis += millis(stats.RTT) / n
		r.recentLoss += stats.Loss / n
	}
	r.stateBytes = float64(m.server.stateBytes) / n
	return r
}

// observe is called as each tick ends, counted from 1.
func (m *meter) observe(tick int) {
	now := m.read()
	m.rtt, m.loss = m.rtt+now.rttMillis, m.loss+now.recentLoss
	if !slices.ContainsFunc(m.server.peers, func(p *peer) bool { return !p.acked }) {
		m.totalRTT += now.rttMillis
		m.rttTicks++
	}
	if tick%m.stride != 0 && tick != m.scene.Ticks() {
		return
	}
	ticks := float64(tick - m.sampled)
	toKbps := 8 * m.Hz / ticks / 1000
	m.samples = append(m.samples, Sample{
		End:       m.at(tick),
		RTTMillis: m.rtt / ticks,
		Loss:      m.loss / ticks,
		StateKbps: (now.stateBytes - m.previous.stateBytes) * toKbps,
		WireKbps:  (now.wireBytes - m.previous.wireBytes) * toKbps,
	})
	m.previous, m.sampled, m.rtt, m.loss = now, tick, 0, 0
}

func (m *meter) result() *Result {
	end, ticks := m.read(), float64(m.scene.Ticks())
	r := &Result{
		Ticks:             m.scene.Ticks(),
		TicksDecoded:      m.clients[0].decoded,
		Clients:           m.Clients,
		Hz:                m.Hz,
		EntitiesPerTick:   float64(m.scene.rec.ID.Len()) / ticks,
		StateBytesPerTick: end.stateBytes / ticks,
		WireBytesPerTick:  (end.wireBytes - m.start.wireBytes) / ticks,
		RTTMillis:         (m.totalRTT + end.rttMillis) / float64(m.rttTicks+1),
		Columns:           m.columnCosts(),
		Source:            m.scene.rec.Name,
		UDP:               m.UDP,
		Samples:           m.samples,
	}
	if sent := end.packets - m.start.packets; sent > 0 {
		r.Loss = min(max(end.lost-m.start.lost, 0)/sent, 1)
	}
	for _, c := range m.clients {
		r.Mismatches += c.mismatches
		r.FirstMismatch = cmp.Or(r.FirstMismatch, c.firstMismatch)
		r.LongestGapMillis = max(r.LongestGapMillis, millis(c.longestGap))
	}
	return r
}

func (m *meter) columnCosts() []ColumnCost {
	costs := make([]ColumnCost, len(m.scene.codecs))
	for _, p := range m.server.peers {
		spent := p.sender.Stats().FieldBits
		for i, c := range m.scene.codecs {
			for _, bits := range spent[c.start:c.end] {
				costs[i].BitsPerTick += float64(bits)
			}
		}
	}
	for i, c := range m.scene.codecs {
		costs[i].Name, costs[i].Encoding = c.name(), c.encoding
		costs[i].BitsPerTick /= float64(m.Clients) * float64(m.scene.Ticks())
	}
	return costs
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

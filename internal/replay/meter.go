package replay

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A run is sampled four times a second, or less often if that would exceed maxSamples.
const maxSamples = 400

const (
	// headerBytes is what IPv4 and UDP add to a packet, and a link's rate counts.
	headerBytes = 28

	// maxWait is the mean time in queues beyond which a link is not keeping up.
	maxWait = 250 * time.Millisecond

	// learningTicks is about how long replication takes to learn most of its model.
	learningTicks = 128
)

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

	handshakeBytes []uint64 // that each client had received before the first tick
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
	for _, c := range s.clients {
		m.handshakeBytes = append(m.handshakeBytes, c.conn.Stats().BytesReceived)
	}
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
	sent := end.packets - m.start.packets
	if sent > 0 {
		r.Loss = min(max(end.lost-m.start.lost, 0)/sent, 1)
	}
	for _, p := range m.server.peers {
		r.ModelBytesPerTick += float64(p.sender.Stats().ModelBytes) / float64(m.Clients) / ticks
	}
	for i, c := range m.clients {
		r.Mismatches += c.mismatches
		r.FirstMismatch = cmp.Or(r.FirstMismatch, c.firstMismatch)
		r.LongestGapMillis = max(r.LongestGapMillis, millis(c.arrivals.longestGap(m.at(r.Ticks))))
		r.WaitMillis += millis(c.arrivals.meanWait()) / float64(m.Clients)
		r.ReceivedKbps += m.receivedKbps(i) / float64(m.Clients)
	}
	r.TooSlow = m.tooSlow(r, sent/ticks)
	r.StartUpTicks = r.Ticks - m.rttTicks // until an ack, each state is sent whole
	if !m.Plain {
		r.StartUpTicks += learningTicks
	}
	return r
}

// receivedKbps spreads what a client received over the time that it took to
// arrive, which on a slow link is longer than the ticks took to play.
func (m *meter) receivedKbps(client int) float64 {
	c := m.clients[client]
	stats := c.conn.Stats()
	took := max(m.at(m.scene.Ticks()), m.net.now().Sub(c.start)-stats.Silence)
	return 8 * float64(stats.BytesReceived-m.handshakeBytes[client]) / millis(took)
}

// tooSlow looks for the three signs of a link that cannot carry the state:
// states wait in queues, the transport leaves some unsent, or it sends more than
// the link's rate.
func (m *meter) tooSlow(r *Result, packetsPerTick float64) bool {
	offered := 1000 * r.Kbps(r.WireBytesPerTick+headerBytes*packetsPerTick)
	return r.WaitMillis > millis(maxWait+m.Down.Jitter) ||
		r.WireBytesPerTick < r.StateBytesPerTick ||
		m.Down.Trace == nil && m.Down.Rate > 0 && offered > float64(m.Down.Rate)
}

func (m *meter) columnCosts() []ColumnCost {
	costs := make([]ColumnCost, len(m.scene.codecs))
	spent := m.server.world.FieldBits(0)
	for i, c := range m.scene.codecs {
		for _, bits := range spent[c.start:c.end] {
			costs[i].BitsPerTick += float64(bits)
		}
		costs[i].Name, costs[i].Encoding = c.name(), c.encoding
		costs[i].BitsPerTick /= float64(m.Clients) * float64(m.scene.Ticks())
	}
	return costs
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

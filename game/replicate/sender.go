package replicate

import "slices"

// A Sender encodes a World for one client. A client that reconnects needs a new
// Sender and a new Replica. The World does not track its Senders, so one that
// is no longer needed is simply dropped.
//
// A Sender is for one goroutine at a time, and must not run while a method of
// its World does.
type Sender struct {
	world       *World
	encoder     encoder
	sent, acked uint64 // the newest ticks; zero for none
	stats       Stats
}

// Stats says what a Sender has encoded so far.
type Stats struct {
	Messages   uint64
	FullStates uint64 // messages that had no baseline
	Bytes      uint64

	// FieldBits is the bits spent on each field's values. The rest of Bytes
	// went on headers, ids, padding, and saying what had changed.
	FieldBits []uint64
}

// NewSender returns a Sender for a client that has nothing yet. It may join at
// any tick.
func (w *World) NewSender() *Sender {
	return &Sender{world: w, encoder: encoder{layout: w.layout, fieldBits: make([]uint64, len(w.layout.Fields))}}
}

// Encode returns a message that holds the World's newest tick, and that tick's
// number. It overwrites buf, and grows past it if need be; the caller owns the
// result. Ticks may be skipped, to serve a client at a lower rate. Before the
// first Commit the message is of tick 0, which every Replica finds stale.
func (s *Sender) Encode(buf []byte) (message []byte, tick uint64) {
	w, e := s.world, &s.encoder
	h, base := header{tick: w.tick()}, &state{}
	if age := h.tick - s.acked; s.acked > 0 && age > 0 && age <= uint64(w.layout.History) {
		h.age, base = age, w.at(s.acked)
	} else {
		s.stats.FullStates++
	}
	e.w.Reset(buf)
	h.write(&e.w, w.layout)
	e.writeBody(base, w.at(h.tick))
	message = e.w.Bytes()

	s.sent = h.tick
	s.stats.Messages++
	s.stats.Bytes += uint64(len(message))
	return message, h.tick
}

// Ack says that the client's Replica has taken the message of that tick, or is
// sure to before any message that is encoded from now on. Pass it what the
// client reports as its [Replica.Tick], or the transport's delivery receipts
// if its channel never delivers an older message after a newer one.
//
// Acks may be lost, repeated and reordered. One for a tick that has not been
// sent yet is ignored, and any other false one harms only its own client.
func (s *Sender) Ack(tick uint64) {
	if tick <= s.sent {
		s.acked = max(s.acked, tick)
	}
}

// Stats returns a copy of the Sender's totals.
func (s *Sender) Stats() Stats {
	stats := s.stats
	stats.FieldBits = slices.Clone(s.encoder.fieldBits)
	return stats
}

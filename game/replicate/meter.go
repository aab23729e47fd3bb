package replicate

// Spent is what the messages that a Replica has read spent on one kind.
type Spent struct {
	Records uint64 // spawns and updates
	Bits    uint64 // of those, with their ids and the word on what changed

	// Fields has the part of Bits that went on each field's values, of the fields
	// that the messages' version of the schema has.
	Fields []uint64
}

func (s *Spent) add(bits int) {
	s.Records++
	s.Bits += uint64(bits)
}

// Meter has the Replica count its messages' bits from now on. It returns the counts
// by kind, which each Decode adds to. They are exact until a Decode fails.
func (r *Replica) Meter() []Spent {
	meter := make([]Spent, len(r.listed.kinds))
	for _, k := range r.layout.kinds {
		meter[k.listed().index].Fields = make([]uint64, len(k.form.members))
	}
	r.decoder.meter = meter
	return meter
}

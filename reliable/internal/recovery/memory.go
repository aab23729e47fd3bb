package recovery

// Memory returns the bytes that the ledger's records take.
func (l *Ledger) Memory() int { return l.packets.Memory() + l.refs.Memory() }

// Trim gives back the room that a past burst of packets left.
func (l *Ledger) Trim() {
	l.packets.Trim()
	l.refs.Trim()
}

package recovery

// Memory returns the bytes that the ledger's records take.
func (l *Ledger) Memory() int { return l.packets.Memory() + l.refs.Memory() }

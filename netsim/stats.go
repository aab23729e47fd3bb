package netsim

// LinkStats counts the packets of one link since its socket was opened. Once
// nothing is in flight, Sent+Duplicated equals Delivered+Dropped().
type LinkStats struct {
	Sent      int64 // offered to the link
	SentBytes int64 // their UDP payload

	Delivered      int64 // handed to the receiver's link, or to its receive buffer
	DeliveredBytes int64 // their UDP payload

	Duplicated int64 // extra copies made by Link.Duplicate
	Reordered  int64 // held back by Link.Reorder
	Corrupted  int64 // changed by Link.Corrupt

	Filtered    int64 // dropped by the network's filter
	TooBig      int64 // dropped by Link.MTU
	Lost        int64 // dropped by Link.Loss
	QueueFull   int64 // dropped by Link.Queue, or because the link could hold no more
	Outage      int64 // dropped during an outage
	Unreachable int64 // dropped because no open socket had the address
	BufferFull  int64 // dropped because the receive buffer was full
}

// Dropped returns the number of packets dropped for any cause.
func (s LinkStats) Dropped() int64 {
	return s.Filtered + s.TooBig + s.Lost + s.QueueFull + s.Outage + s.Unreachable + s.BufferFull
}

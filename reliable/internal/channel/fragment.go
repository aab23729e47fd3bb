package channel

import "github.com/gamewire/gamewire/reliable/internal/wire"

// travelsWhole reports whether a message that leaves now needs no fragment frame.
func (p *port) travelsWhole(size int) bool { return size <= p.maxWhole() }

func (p *port) maxWhole() int { return min(p.FragmentSize, p.Format.MaxWhole) }

// fragment returns as much of the front of bytes as one frame may carry now.
func (p *port) fragment(bytes span) span {
	return spanOf(int(bytes.start), min(bytes.len(), p.FragmentSize))
}

func fragmentOf(message []byte, bytes span) wire.Fragment {
	return wire.Fragment{Size: len(message), Offset: int(bytes.start), Data: message[bytes.start:bytes.end]}
}

package wire

const (
	magic = "gamewire"

	// HelloSize exceeds the size of a reply, so a forged hello amplifies nothing.
	HelloSize = 128
	replySize = 1 + KeySize + CookieSize + 1 + KeySize

	// InitOverhead is the size of an init beyond its parameters.
	InitOverhead = 1 + 3 + CookieSize + KeySize + TagSize

	// EchoSize is how much of the client's ephemeral key a response repeats.
	EchoSize = 8
)

// An Offer is the range of wire versions that a client speaks.
type Offer struct{ Lowest, Highest uint8 }

// Includes reports whether version is on offer.
func (o Offer) Includes(version uint8) bool { return o.Lowest <= version && version <= o.Highest }

// A Hello opens a handshake. Its layout is the same in every version.
type Hello struct {
	Offer Offer
	Nonce [KeySize]byte // the client's ephemeral public key
}

// Append appends the datagram to b.
func (h *Hello) Append(b []byte) []byte {
	end := len(b) + HelloSize
	b = append(append(b, TypeHello), magic...)
	b = append(append(b, h.Offer.Lowest, h.Offer.Highest), h.Nonce[:]...)
	return append(b, make([]byte, end-len(b))...)
}

// Parse reports whether datagram is a hello, and reads it.
func (h *Hello) Parse(datagram []byte) bool {
	c := cursor{rest: datagram}
	if len(datagram) < HelloSize || c.fixed(1) != TypeHello || string(c.bytes(len(magic))) != magic {
		return false
	}
	h.Offer = Offer{uint8(c.fixed(1)), uint8(c.fixed(1))}
	copy(h.Nonce[:], c.bytes(KeySize))
	return true
}

// A Reply answers a hello, unauthenticated. Its layout is the same in every version.
type Reply struct {
	Nonce     [KeySize]byte
	Cookie    [CookieSize]byte
	Version   uint8 // the highest in common, or else the server's highest
	ServerKey [KeySize]byte
}

// Append appends the datagram to b.
func (r *Reply) Append(b []byte) []byte {
	b = append(append(append(b, TypeReply), r.Nonce[:]...), r.Cookie[:]...)
	return append(append(b, r.Version), r.ServerKey[:]...)
}

// Parse reports whether datagram is a reply, and reads it.
func (r *Reply) Parse(datagram []byte) bool {
	c := cursor{rest: datagram}
	if len(datagram) != replySize || c.fixed(1) != TypeReply {
		return false
	}
	copy(r.Nonce[:], c.bytes(KeySize))
	copy(r.Cookie[:], c.bytes(CookieSize))
	r.Version = uint8(c.fixed(1))
	copy(r.ServerKey[:], c.bytes(KeySize))
	return true
}

// An Init carries the first Noise message.
type Init struct {
	Offer   Offer
	Version uint8
	Cookie  [CookieSize]byte
	Noise   []byte // begins with the client's ephemeral public key
}

// Ephemeral returns the client's ephemeral public key.
func (i *Init) Ephemeral() [KeySize]byte { return [KeySize]byte(i.Noise) }

// Prologue returns the Noise prologue, which binds the choice of version to the keys.
func (i *Init) Prologue() []byte {
	return append([]byte(magic), i.Offer.Lowest, i.Offer.Highest, i.Version)
}

// Append appends the datagram to b.
func (i *Init) Append(b []byte) []byte {
	b = append(b, TypeInit, i.Offer.Lowest, i.Offer.Highest, i.Version)
	return append(append(b, i.Cookie[:]...), i.Noise...)
}

// Parse reports whether datagram is an init, and reads it.
func (i *Init) Parse(datagram []byte) bool {
	c := cursor{rest: datagram}
	if len(datagram) < InitOverhead || c.fixed(1) != TypeInit {
		return false
	}
	i.Offer, i.Version = Offer{uint8(c.fixed(1)), uint8(c.fixed(1))}, uint8(c.fixed(1))
	copy(i.Cookie[:], c.bytes(CookieSize))
	i.Noise = c.rest
	return true
}

// A Response carries the second Noise message.
type Response struct {
	Echo  [EchoSize]byte // says which handshake this is, before any key arithmetic
	Noise []byte
}

// Append appends the datagram to b.
func (r *Response) Append(b []byte) []byte {
	return append(append(append(b, TypeResponse), r.Echo[:]...), r.Noise...)
}

// Parse reports whether datagram is a response, and reads it.
func (r *Response) Parse(datagram []byte) bool {
	if len(datagram) < 1+EchoSize+KeySize+TagSize || datagram[0] != TypeResponse {
		return false
	}
	r.Echo, r.Noise = [EchoSize]byte(datagram[1:]), datagram[1+EchoSize:]
	return true
}

// A Reset tells a client that the server no longer knows its connection. It
// is smaller than any data packet that a client sends.
type Reset [ResetTokenSize]byte

// Append appends the datagram to b.
func (r *Reset) Append(b []byte) []byte { return append(append(b, TypeReset), r[:]...) }

// Parse reports whether datagram is a reset, and reads it.
func (r *Reset) Parse(datagram []byte) bool {
	if len(datagram) != 1+ResetTokenSize || datagram[0] != TypeReset {
		return false
	}
	*r = Reset(datagram[1:])
	return true
}

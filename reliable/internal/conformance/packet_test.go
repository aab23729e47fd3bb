package conformance

// The flags of a data packet.
const (
	fromServer = 0x80
	isData     = 0x40
	askNow     = 0x10
	askSoon    = 0x08
	wideAck    = 0x04
	hasAck     = 0x02
	wide       = 0x01
)

// The first bytes of frames, less any channel.
const (
	credit             = 0x01
	skip               = 0x02
	challenge          = 0x03
	proof              = 0x04
	closing            = 0x05
	unreliableWhole    = 0x40
	reliableWhole      = 0x80
	unreliableFragment = 0xc0
	reliableFragment   = 0xe0
	toEnd              = 0x20
)

// The kinds of run in an ack.
const (
	arrived   = 0x40
	missing   = 0x80
	discarded = 0xc0
)

// A packet is a data packet, opened.
type packet struct {
	datagram []byte
	flags    byte
	number   uint64
	ack      []byte // as it was on the wire
	body     []byte // what followed it
	frames   []frame
}

type frame struct {
	kind, channel   uint64
	id, size, index uint64 // id is back, on an unreliable fragment
	data            []byte
	messages, bytes uint64
	farewell
}

// width returns the bytes of a number whose flag is the given one.
func width(flags, flag byte) uint64 {
	if flags&flag != 0 {
		return 4
	}
	return 2
}

// ack reads an ack, and returns its largest and the fate of each packet that it covers.
func (r *reader) ack(flags byte, previous uint64) (largest uint64, fates map[uint64]uint64) {
	size := width(flags, wideAck)
	largest = previous + (r.fixed(size)-previous)%(1<<(8*size))
	r.take(1)
	fates = map[uint64]uint64{}
	for i, n := 0, largest; ; i++ {
		run := r.fixed(1)
		kind, length := run&0xc0, run&0x3f
		r.expect(i < 48 && length <= n && (i > 0 || length > 0 && kind != missing))
		for ; length > 0 && !r.failed; length, n = length-1, n-1 {
			fates[n] = max(kind, arrived)
		}
		if kind == 0 {
			return largest, fates
		}
	}
}

func (r *reader) frame() (f frame) {
	if f.kind = r.fixed(1); f.kind >= unreliableWhole {
		f.kind, f.channel = f.kind&0xe0, f.kind&0x1f
	}
	switch f.kind {
	case credit:
		f.channel, f.messages, f.bytes = r.between(0, 31), r.varint(), r.varint()
	case skip:
		f.channel, f.id, f.size = r.between(0, 31), r.fixed(3), r.between(0, 1<<30)
	case challenge, proof:
		f.data = r.take(8)
	case closing:
		f.farewell = r.farewell()
	case reliableWhole, reliableWhole + toEnd:
		f.id = r.fixed(3)
		r.whole(&f)
	case unreliableWhole, unreliableWhole + toEnd:
		r.whole(&f)
	case reliableFragment:
		f.id = r.fixed(3)
		r.fragment(&f)
	case unreliableFragment:
		f.id = r.between(0, 1<<31-1)
		r.fragment(&f)
	default:
		r.expect(false)
	}
	return f
}

func (r *reader) whole(f *frame) {
	if f.kind&toEnd != 0 {
		f.kind, f.data = f.kind-toEnd, r.rest()
	} else {
		f.data = r.sized()
	}
	f.size = uint64(len(f.data))
	r.expect(f.size <= fragmentSize)
}

func (r *reader) fragment(f *frame) {
	f.size = r.between(fragmentSize+1, 1<<30)
	f.index = r.between(0, (f.size-1)/fragmentSize)
	f.data = r.take(min(fragmentSize, f.size-f.index*fragmentSize))
}

func unreliableFrame(channel byte, data string) []byte {
	return join([]byte{unreliableWhole + channel}, sized([]byte(data)))
}

func reliableFrame(channel byte, id uint64, data string) []byte {
	return join([]byte{reliableWhole + channel}, fixed(id, 3), sized([]byte(data)))
}

func unreliablePiece(channel byte, back, size, index uint64) []byte {
	return join([]byte{unreliableFragment + channel}, varint(back, size, index), piece(size, index))
}

func reliablePiece(channel byte, id, size, index uint64) []byte {
	return join([]byte{reliableFragment + channel}, fixed(id, 3), varint(size, index), piece(size, index))
}

func skipFrame(channel byte, id, size uint64) []byte {
	return join([]byte{skip, channel}, fixed(id, 3), varint(size))
}

func creditFrame(channel byte, messages, bytes uint64) []byte {
	return join([]byte{credit, channel}, varint(messages, bytes))
}

// pattern returns the bytes from offset lo to hi of every long test message.
func pattern(lo, hi uint64) []byte {
	b := make([]byte, hi-lo)
	for i := range b {
		b[i] = byte((lo + uint64(i)) % 251)
	}
	return b
}

func piece(size, index uint64) []byte {
	return pattern(index*fragmentSize, min(size, (index+1)*fragmentSize))
}

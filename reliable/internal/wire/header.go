package wire

import "encoding/binary"

// The first byte of every datagram.
const (
	TypeHello    = 0x01
	TypeInit     = 0x02
	TypeReply    = flagServer | 0x01
	TypeResponse = flagServer | 0x02
	TypeReset    = flagServer | 0x03

	flagServer   = 0x80 // the sender accepted the connection
	flagData     = 0x40 // the rest of the byte is the flags below
	flagReserved = 0x20
	askShift     = 3 // two bits
	flagWideAck  = 0x04
	flagAck      = 0x02
	flagWide     = 0x01
)

// An Ask says how soon a packet's sender wants it acknowledged.
type Ask uint8

// The asks, in rising order of haste.
const (
	AskNone Ask = iota // whenever a packet goes that way anyway
	AskSoon            // within the ack delay that the receiver announced
	AskNow
)

// A Header is the part of a data packet that travels in the clear, as the
// cipher's associated data.
type Header struct {
	FromServer bool
	Wide       bool // the packet number takes 4 bytes, not 2
	HasAck     bool // the payload begins with an ack
	WideAck    bool // whose number takes 4 bytes, not 2
	Ask        Ask
	ConnID     uint32 // sent by clients only
	Number     uint64 // once parsed, only the low bytes: see ExpandNumber
}

// IsData reports whether a datagram that begins with first is a data packet.
func IsData(first byte) bool { return first&flagData != 0 }

// Size returns the header's length in bytes.
func (h *Header) Size() int {
	if h.FromServer {
		return 1 + numberSize(h.Wide)
	}
	return 1 + 4 + numberSize(h.Wide)
}

// Append appends the header to b.
func (h *Header) Append(b []byte) []byte {
	b = append(b, flagData|byte(h.Ask)<<askShift|flag(h.FromServer, flagServer)|
		flag(h.Wide, flagWide)|flag(h.HasAck, flagAck)|flag(h.WideAck, flagWideAck))
	if !h.FromServer {
		b = binary.LittleEndian.AppendUint32(b, h.ConnID)
	}
	return appendNumber(b, h.Number, h.Wide)
}

func appendNumber(b []byte, number uint64, wide bool) []byte {
	if wide {
		return binary.LittleEndian.AppendUint32(b, uint32(number))
	}
	return binary.LittleEndian.AppendUint16(b, uint16(number))
}

// readNumber reads what appendNumber wrote.
func readNumber(b []byte, wide bool) uint64 {
	if wide {
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return uint64(binary.LittleEndian.Uint16(b))
}

// Parse reads the header of a data packet, and reports whether it is well
// formed and followed by at least a tag.
func (h *Header) Parse(datagram []byte) bool {
	if len(datagram) == 0 {
		return false
	}
	first := datagram[0]
	h.FromServer = first&flagServer != 0
	h.Wide = first&flagWide != 0
	h.HasAck = first&flagAck != 0
	h.WideAck = first&flagWideAck != 0
	h.Ask = Ask(first >> askShift & 3)
	if len(datagram) < h.Size()+TagSize {
		return false
	}
	rest := datagram[1:]
	h.ConnID = 0
	if !h.FromServer {
		h.ConnID = binary.LittleEndian.Uint32(rest)
		rest = rest[4:]
	}
	h.Number = readNumber(rest, h.Wide)
	return first&(flagData|flagReserved) == flagData && h.Ask <= AskNow && (h.HasAck || !h.WideAck)
}

// NeedsWide reports whether number is too far past the largest acknowledged
// one for two bytes to identify it (RFC 9000, section 17.1).
func NeedsWide(number, largestAcked uint64) bool { return number-largestAcked >= 1<<15 }

// ExpandNumber returns the packet number that ends in the bytes of truncated
// and is nearest to the one expected after largest (RFC 9000, appendix A.3).
func ExpandNumber(largest, truncated uint64, wide bool) uint64 {
	return nearest(largest+1, truncated, 8*numberSize(wide))
}

// nearest returns the number with the given low bits that is nearest to expected.
func nearest(expected, low uint64, bits int) uint64 {
	span := uint64(1) << bits
	ahead := (low - expected) & (span - 1)
	if n := expected + ahead; ahead <= span/2 || n < span {
		return n
	}
	return expected + ahead - span
}

func numberSize(wide bool) int {
	if wide {
		return 4
	}
	return 2
}

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

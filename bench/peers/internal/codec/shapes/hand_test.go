package shapes

import (
	"encoding/binary"
	"math"
	"unicode/utf8"
)

// The codecs, written by hand for the newest version. An encoder returns its size, or 0 for an error.

type buffer [128]byte

var le = binary.LittleEndian

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// code returns the code of x, for a range that holds zero.
func code(x float32, lo, perUnit float64, last int64) uint64 {
	if math.IsNaN(float64(x)) {
		return uint64(-lo * perUnit)
	}
	steps := float64((float64(x)-lo)*perUnit) + 0.5
	if steps > float64(last) {
		return uint64(last)
	}
	return uint64(max(int64(steps), 0))
}

func level(code uint64, first int64, perUnit float64) float32 {
	return float32(float64(int64(code)+first) / perUnit)
}

// angle returns the code of x, which must be less than a turn from zero.
func angle(x float32, steps int64) uint64 {
	return uint64(int64(math.Floor(float64(x)/(360/float64(steps))+0.5)) & (steps - 1))
}

func withinTurn(x float32) bool { return x > -360 && x < 360 }

func encodeInput(out *buffer, m *Input) int {
	if m.Stance > 2 || m.Zoom-1 > 5 || !withinTurn(m.Yaw) {
		return 0
	}
	le.PutUint64(out[:], uint64(m.Tick)|code(m.Move[0], -1, 20, 40)<<16|code(m.Move[1], -1, 20, 40)<<22|angle(m.Yaw, 4096)<<28|
		uint64(m.Stance)<<40|bit(m.Fire)<<42|bit(m.Jump)<<43|uint64(m.Zoom-1)<<44)
	return 6
}

func decodeInput(in []byte, m *Input) bool {
	if len(in) < 6 {
		return false
	}
	word := uint64(le.Uint32(in)) | uint64(le.Uint16(in[4:]))<<32
	x, y, stance, zoom := word>>16&63, word>>22&63, word>>40&3, word>>44&7
	m.Tick = uint16(word)
	m.Move[0], m.Move[1] = level(x, -20, 20), level(y, -20, 20)
	m.Yaw = float32(float64(int64(word>>28&4095)) * (360.0 / 4096))
	m.Stance = Stance(stance)
	m.Fire, m.Jump = word>>42&1 != 0, word>>43&1 != 0
	m.Zoom = uint8(zoom + 1)
	return x <= 40 && y <= 40 && stance <= 2 && zoom <= 5
}

func encodeTruck(out *buffer, m *Truck) int {
	var wheels uint64
	for i := range m.Wheels {
		w := &m.Wheels[i]
		if !withinTurn(w.Spin) {
			return 0
		}
		wheels = wheels>>16 | (angle(w.Spin, 256)|code(w.Travel, -0.5, 100, 100)<<8|bit(w.Touches)<<15)<<48
	}
	var front, back uint64
	for i := 11; i >= 0; i-- {
		if m.Cargo[i] > 20 || m.Cargo[i+12] > 20 {
			return 0
		}
		front = front<<5 | uint64(m.Cargo[i])
		back = back<<5 | uint64(m.Cargo[i+12])
	}
	if uint8(m.Gear+1) > 7 {
		return 0
	}
	fuel := uint64(math.Float32bits(m.Fuel))
	le.PutUint64(out[:], uint64(m.Gear+1)|code(m.At[0], -500, 100, 100000)<<3|code(m.At[1], 0, 100, 10000)<<20|
		code(m.At[2], -500, 100, 100000)<<34|wheels<<51)
	le.PutUint64(out[8:], wheels>>13|fuel<<51)
	le.PutUint64(out[16:], fuel>>13|front<<19)
	le.PutUint64(out[24:], front>>45|back<<15)
	le.PutUint64(out[32:], back>>49)
	return 34
}

func decodeTruck(in []byte, m *Truck) bool {
	if len(in) < 34 {
		return false
	}
	a, b, c, d := le.Uint64(in), le.Uint64(in[8:]), le.Uint64(in[16:]), le.Uint64(in[24:])
	x, y, z := a>>3&0x1ffff, a>>20&0x3fff, a>>34&0x1ffff
	m.Gear = int8(a&7) - 1
	m.At[0], m.At[1], m.At[2] = level(x, -50000, 100), level(y, 0, 100), level(z, -50000, 100)
	wheels := a>>51 | b<<13
	for i := range m.Wheels {
		if wheels>>8&127 > 100 {
			return false
		}
		w := &m.Wheels[i]
		w.Spin = float32(float64(int64(wheels&255)) * (360.0 / 256))
		w.Travel = level(wheels>>8&127, -50, 100)
		w.Touches = wheels>>15&1 != 0
		wheels >>= 16
	}
	m.Fuel = math.Float32frombits(uint32(b>>51 | c<<13))
	front, back := c>>19|d<<45, d>>15|uint64(le.Uint16(in[32:]))<<49
	for i := range 12 {
		if front&31 > 20 || back&31 > 20 {
			return false
		}
		m.Cargo[i], m.Cargo[i+12] = uint8(front&31), uint8(back&31)
		front >>= 5
		back >>= 5
	}
	return x <= 100000 && y <= 10000 && z <= 100000
}

// A packer is passed by value, so that it stays in registers.
type packer struct {
	acc      uint64
	used, at uint
}

// put adds up to 56 bits.
func (p packer) put(out *buffer, v uint64, n uint) packer {
	p.acc |= v << (p.used & 63)
	le.PutUint64(out[p.at:], p.acc)
	p.used += n
	return packer{p.acc >> (p.used & 56), p.used % 8, p.at + p.used/8}
}

func encodeBoard(out *buffer, m *Board) int {
	if m.Round-1 > 29 || len(m.Map) > 24 || len(m.Scores) > 16 || !utf8.ValidString(m.Map) {
		return 0
	}
	p := packer{}.put(out, uint64(m.Round-1)|uint64(len(m.Map))<<5, 10)
	text := m.Map
	for ; len(text) >= 4; text = text[4:] {
		p = p.put(out, uint64(le.Uint32([]byte(text[:4]))), 32)
	}
	for i := range len(text) {
		p = p.put(out, uint64(text[i]), 8)
	}
	p = p.put(out, uint64(m.Clock)|uint64(len(m.Scores))<<16, 21)
	for i := range m.Scores {
		s := &m.Scores[i]
		if s.Player > 1599 || uint16(s.Points+100) > 1000 || s.Stance > 2 {
			return 0
		}
		p = p.put(out, uint64(s.Player)|uint64(s.Points+100)<<11|uint64(s.Stance)<<21|bit(s.Alive)<<23, 24)
	}
	switch {
	case !m.Winner.Valid:
		p = p.put(out, 0, 1)
	case m.Winner.Value > 1599:
		return 0
	default:
		p = p.put(out, 1|uint64(m.Winner.Value)<<1, 12)
	}
	return int(p.at + (p.used+7)/8)
}

func decodeBoard(in []byte, m *Board) bool {
	var padded buffer
	size := 8 * uint(copy(padded[:BoardMaxBytes], in))
	peek := func(pos uint) uint64 { return le.Uint64(padded[pos/8:]) >> (pos % 8) }
	round, length := peek(0)&31, uint(peek(5)&31)
	if round > 29 || length > 24 {
		return false
	}
	var text [28]byte
	for i := uint(0); i < length; i += 4 {
		le.PutUint32(text[i:], uint32(peek(10+8*i)))
	}
	if string(text[:length]) != m.Map {
		m.Map = string(text[:length])
	}
	pos := 10 + 8*length
	word := peek(pos)
	count := uint(word >> 16 & 31)
	if pos += 21; count > 16 || pos+24*count >= size || !utf8.ValidString(m.Map) {
		return false
	}
	m.Round = uint8(round + 1)
	m.Clock = uint16(word)
	if uint(cap(m.Scores)) < count {
		m.Scores = make([]Score, count)
	}
	m.Scores = m.Scores[:count]
	for i := range m.Scores {
		word = peek(pos)
		pos += 24
		player, points, stance := word&2047, word>>11&1023, word>>21&3
		if player > 1599 || points > 1000 || stance > 2 {
			return false
		}
		m.Scores[i] = Score{uint16(player), int16(points) - 100, Stance(stance), word>>23&1 != 0}
	}
	word = peek(pos)
	if m.Winner.Valid = word&1 != 0; !m.Winner.Valid {
		m.Winner.Value = 0
		return true
	}
	m.Winner.Value = uint16(word >> 1 & 2047)
	return pos+12 <= size && m.Winner.Value <= 1599
}

package demo

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"
)

// Extension ends the name of a demo.
const Extension = ".gwdemo"

const (
	// magic is built as PNG's is: whatever treats the file as text damages it.
	magic = "\x89GWD\r\n\x1a\n"

	// Version is that of the files that are written.
	Version = 1

	// MaxSnapshot is the most that replication puts in one message.
	MaxSnapshot = 16 << 20

	maxBlock      = 32 << 20 // bytes of payload
	checksumBytes = 4
)

// The types of block.
const (
	blockHeader = iota + 1
	blockKey
	blockFrame
	blockEnd
)

// Errors that say what is wrong with a file.
var (
	ErrFormat  = errors.New("it is not a demo that this release of Gamewire can read")
	ErrCut     = errors.New("the demo is cut short")
	ErrDamaged = errors.New("the demo is damaged")
)

// Begins reports whether a file that starts with these bytes is meant as a demo.
func Begins(head []byte) bool {
	const letters = 4 // the rest of the magic may have been converted
	return len(head) > 0 && strings.HasPrefix(magic, string(head[:min(len(head), letters)]))
}

func appendBlock(dst []byte, blockType byte, payload []byte) []byte {
	start := len(dst)
	dst = appendBytes(append(dst, blockType), payload)
	return binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

// AppendEnd appends the block that says that nothing is missing.
func AppendEnd(dst []byte) []byte { return appendBlock(dst, blockEnd, nil) }

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

func appendBytes[T string | []byte](dst []byte, data T) []byte {
	return append(appendNumbers(dst, uint64(len(data))), data...)
}

// A parser reads a payload. After a fault it returns zeros.
type parser struct {
	rest   []byte
	failed bool
}

func (p *parser) fail() { *p = parser{failed: true} }

func (p *parser) number() uint64 {
	n, size := binary.Uvarint(p.rest)
	if size <= 0 {
		p.fail()
		return 0
	}
	p.rest = p.rest[size:]
	return n
}

func (p *parser) atMost(limit int) int {
	n := p.number()
	if n > uint64(limit) {
		p.fail()
		return 0
	}
	return int(n)
}

func (p *parser) bytes() []byte {
	size := p.number()
	if size > uint64(len(p.rest)) {
		p.fail()
		return nil
	}
	data := p.rest[:size]
	p.rest = p.rest[size:]
	return data
}

func (p *parser) text() string { return string(p.bytes()) }

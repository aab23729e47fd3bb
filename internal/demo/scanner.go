package demo

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
)

// A Scanner reads a demo's frames in order. It holds one block at a time.
type Scanner struct {
	Header *Header

	r        *bufio.Reader
	start    int64  // of the last block
	offset   int64  // of the next
	previous uint64 // the tick of the last frame
	block    []byte
	frame    Frame
	err      error
}

// NewScanner reads up to the first frame.
func NewScanner(r io.Reader) (*Scanner, error) {
	s := &Scanner{r: bufio.NewReader(r)}
	if err := s.readMagic(); err != nil {
		return nil, err
	}
	blockType, payload, err := s.readBlock()
	if err != nil {
		return nil, err
	}
	if blockType != blockHeader {
		return nil, s.damaged("the header is missing")
	}
	if s.Header, err = parseHeader(payload); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Scanner) readMagic() error {
	err := s.fill(len(magic) + 1)
	head := s.block[:min(len(s.block), len(magic))]
	switch intact := string(head) == magic[:len(head)]; {
	case err != nil && !errors.Is(err, ErrCut):
		return err
	case bytes.HasPrefix(head, []byte("\x1f\x8b")) || bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return fmt.Errorf("%w: it is compressed; unpack it first", ErrFormat)
	case !intact && bytes.Contains(head, []byte("GWD")):
		return fmt.Errorf("%w: it has been converted as text; copy the original as a binary file", ErrDamaged)
	case !intact:
		return fmt.Errorf("%w: it does not begin as a demo does", ErrFormat)
	case err != nil:
		return err
	case s.block[len(magic)] != Version:
		return fmt.Errorf("%w: it is of version %d, and the newest known is %d; upgrade Gamewire", ErrFormat, s.block[len(magic)], Version)
	}
	return nil
}

// readChunk is how far memory is taken ahead of the bytes that a block claims to have.
const readChunk = 64 << 10

// fill adds n bytes to the block.
func (s *Scanner) fill(n int) error {
	for n > 0 {
		had, want := len(s.block), min(n, readChunk)
		s.block = slices.Grow(s.block, want)
		got, err := io.ReadFull(s.r, s.block[had:had+want])
		s.block = s.block[:had+got]
		s.offset += int64(got)
		n -= got
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return err
		case bytes.HasSuffix(s.block, AppendEnd(nil)):
			return s.damaged("a block runs over the file's end")
		default:
			return fmt.Errorf("%w at byte %d", ErrCut, s.offset)
		}
	}
	return nil
}

func (s *Scanner) damaged(cause string) error {
	return fmt.Errorf("%w at byte %d: %s", ErrDamaged, s.start, cause)
}

func (s *Scanner) readBlock() (blockType byte, payload []byte, err error) {
	const more = 0x80 // in a byte of a varint
	s.start = s.offset
	s.block = s.block[:0]
	err = s.fill(2)
	for err == nil && s.block[len(s.block)-1]&more != 0 && len(s.block) <= binary.MaxVarintLen32 {
		err = s.fill(1)
	}
	if err != nil {
		return 0, nil, err
	}
	head := len(s.block)
	size, n := binary.Uvarint(s.block[1:])
	if n <= 0 || size > maxBlock {
		return 0, nil, s.damaged("a block is too long")
	}
	if err := s.fill(int(size) + checksumBytes); err != nil {
		return 0, nil, err
	}
	end := head + int(size)
	if crc32.ChecksumIEEE(s.block[:end]) != binary.LittleEndian.Uint32(s.block[end:]) {
		return 0, nil, s.damaged("a block's checksum is wrong")
	}
	return s.block[0], s.block[head:end], nil
}

// Next returns the next frame, which is valid until the next call. A whole file ends with io.EOF.
func (s *Scanner) Next() (*Frame, error) {
	if s.err == nil {
		s.err = s.readFrame()
	}
	if s.err != nil {
		return nil, s.err
	}
	return &s.frame, nil
}

func (s *Scanner) readFrame() error {
	for {
		blockType, payload, err := s.readBlock()
		if err != nil {
			return err
		}
		switch blockType {
		case blockHeader:
			return s.damaged("there is a second header")
		case blockEnd:
			return s.readEnd()
		case blockKey, blockFrame:
			longest := uint64(math.MaxInt64 / 2 / s.Header.Period) // so that times can be added
			if !s.frame.parse(payload, blockType == blockKey, s.previous, s.Header.Interval) || s.frame.Tick > longest {
				return s.damaged("a frame breaks the format, or is out of order")
			}
			s.previous = s.frame.Tick
			return nil
		}
		// A later release may have more types.
	}
}

func (s *Scanner) readEnd() error {
	if s.previous == 0 {
		return s.damaged("it has no frame")
	}
	s.start = s.offset
	if _, err := s.r.Peek(1); err != nil {
		return err
	}
	return s.damaged("more follows the demo's end")
}

// Offset returns how many bytes have been read.
func (s *Scanner) Offset() int64 { return s.offset }

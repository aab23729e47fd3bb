package codec

import (
	"bytes"
	"math/rand/v2"

	"github.com/icza/bitio"

	"github.com/gamewire/gamewire/bitstream"
)

// Fields is the number of bit fields in a batch. Each has 1 to 32 bits.
const Fields = 512

type field struct {
	value uint64
	width int
}

type fieldBatch struct {
	fields  []field
	decoded [Fields]uint64
}

func newFieldBatch() fieldBatch {
	rng := rand.New(rand.NewPCG(1, 2))
	fields := make([]field, Fields)
	for i := range fields {
		width := 1 + rng.IntN(32)
		fields[i] = field{rng.Uint64() >> (64 - width), width}
	}
	return fieldBatch{fields: fields}
}

func (b *fieldBatch) Verify() bool {
	for i, f := range b.fields {
		if b.decoded[i] != f.value {
			return false
		}
	}
	return true
}

// BitCodecs returns the contenders on bit fields, by name.
func BitCodecs() map[string]Codec {
	return map[string]Codec{
		"gamewire": &gamewireBits{fieldBatch: newFieldBatch()},
		"bitio":    &bitioBits{fieldBatch: newFieldBatch()},
	}
}

type gamewireBits struct {
	fieldBatch
	data []byte
}

func (c *gamewireBits) Encode() (int, error) {
	var w bitstream.Writer
	w.Reset(c.data)
	for _, f := range c.fields {
		w.WriteBits(f.value, f.width)
	}
	c.data = w.Bytes()
	return len(c.data), w.Err()
}

func (c *gamewireBits) Decode() error {
	var r bitstream.Reader
	r.Reset(c.data)
	for i, f := range c.fields {
		c.decoded[i] = r.ReadBits(f.width)
	}
	return r.Err()
}

// bitioBits uses bitio's unchecked write, on types that need no bufio.
type bitioBits struct {
	fieldBatch
	data   bytes.Buffer
	source bytes.Reader
}

func (c *bitioBits) Encode() (int, error) {
	c.data.Reset()
	w := bitio.NewWriter(&c.data)
	for _, f := range c.fields {
		if err := w.WriteBitsUnsafe(f.value, uint8(f.width)); err != nil {
			return 0, err
		}
	}
	err := w.Close()
	return c.data.Len(), err
}

func (c *bitioBits) Decode() (err error) {
	c.source.Reset(c.data.Bytes())
	r := bitio.NewReader(&c.source)
	for i, f := range c.fields {
		if c.decoded[i], err = r.ReadBits(uint8(f.width)); err != nil {
			return err
		}
	}
	return nil
}

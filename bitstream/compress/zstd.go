package compress

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/klauspost/compress/zstd"
)

// trainedMagic begins a dictionary in the format of RFC 8878, section 5.
const trainedMagic = "\x37\xa4\x30\xec"

// NewZstd returns a Codec that uses Zstandard (RFC 8878).
//
// dict may be empty. A dictionary helps payloads that resemble it, and both
// sides must have the same one. It is either the output of "zstd --train" or
// any sample of typical content. NewZstd copies it.
func NewZstd(dict []byte) (*Codec, error) {
	encoding := []zstd.EOption{zstd.WithEncoderCRC(false)}
	decoding := []zstd.DOption{zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0)}
	switch dict := bytes.Clone(dict); {
	case bytes.HasPrefix(dict, []byte(trainedMagic)):
		encoding = append(encoding, zstd.WithEncoderDict(dict))
		decoding = append(decoding, zstd.WithDecoderDicts(dict))
	case len(dict) > 0:
		id := sampleID(dict)
		encoding = append(encoding, zstd.WithEncoderDictRaw(id, dict))
		decoding = append(decoding, zstd.WithDecoderDictRaw(id, dict))
	}
	encoder, err := zstd.NewWriter(nil, encoding...)
	if err != nil {
		return nil, errDictionary(err)
	}
	decoder, err := zstd.NewReader(nil, decoding...)
	if err != nil {
		return nil, errDictionary(err)
	}
	// At best a 4-byte block stands for a run of 128 KiB.
	return &Codec{method: zstdMethod{encoder, decoder}, name: "zstd", tag: tagZstd, maxRatio: 128 << 10 / 4}, nil
}

// sampleID names a dictionary that has no id of its own, so that a receiver
// with a different one refuses the payload and does not decode nonsense.
// The result avoids the ids that RFC 8878 reserves.
func sampleID(dict []byte) uint32 {
	return 1<<30 | crc32.ChecksumIEEE(dict)>>2
}

func errDictionary(err error) error {
	return fmt.Errorf("compress: cannot load the zstd dictionary; check that it is whole: %w", err)
}

type zstdMethod struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func (m zstdMethod) pack(dst, src []byte) ([]byte, error) {
	return m.encoder.EncodeAll(src, dst), nil
}

func (m zstdMethod) unpack(dst, src []byte) error {
	out, err := m.decoder.DecodeAll(src, dst[:0])
	switch {
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return errors.New("it needs another dictionary; use the same one on both sides")
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), err == nil && len(out) != len(dst):
		return errWrongSize
	case err != nil:
		return err
	}
	copy(dst, out) // free unless the decoder moved to a buffer of its own
	return nil
}

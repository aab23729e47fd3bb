package bitstream_test

import (
	"flag"
	"testing"

	"github.com/gamewire/gamewire/bitstream"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // -rapid.seed=0 draws a new one
	m.Run()
}

func newReader(data []byte) *bitstream.Reader {
	var r bitstream.Reader
	r.Reset(data)
	return &r
}

// The tests model a stream as text: a '0' or '1' for each bit, in stream order.

// bitText returns the first n bits of data.
func bitText(data []byte, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = '0' + data[i/8]>>(i%8)&1
	}
	return string(text)
}

// fieldText returns the low n bits of v, least significant first.
func fieldText(v uint64, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = '0' + byte(v>>i&1)
	}
	return string(text)
}

// packText returns the bytes that text stands for, with no spare capacity.
func packText(text string) []byte {
	data := make([]byte, (len(text)+7)/8)
	for i := range len(text) {
		data[i/8] |= (text[i] - '0') << (i % 8)
	}
	return data
}

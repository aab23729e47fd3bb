package crosstest

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/internal/schema/everytype"
	"github.com/gamewire/gamewire/internal/toolchain"
)

type archiveSubject = subject[everytype.Archive, *everytype.Archive]

func encoded(write func(*bitstream.Writer)) []byte {
	var w bitstream.Writer
	write(&w)
	return w.Bytes()
}

// expectReadable expects the driver to encode the value in at most so many bytes, which Go decodes.
func expectReadable(u *archiveSubject, most int) {
	want := u.value
	u.judge(func(answer string) error {
		data, err := hex.DecodeString(strings.TrimPrefix(answer, "x"))
		var r bitstream.Reader
		var got everytype.Archive
		r.Reset(data)
		r.Fail(err)
		if got.Decode(&r); r.Err() == nil && (!got.Equal(want) || len(data) > most) {
			return fmt.Errorf("got %d bytes of %+v\nwant at most %d of %+v", len(data), got, most, want)
		}
		return r.Err()
	}, "encode")
}

func compressedValues(s *script) {
	rng, u := rand.New(rand.NewPCG(11, 0)), use[everytype.Archive](s)
	for round := range toolchain.Size(100, 500) {
		wander(u, rng, round)
		expectReadable(u, everytype.ArchiveMaxBytes)
		s.require(u.decode("decode", encoded(u.value.Encode)), "Go refuses its own bytes")
		u.decode("apply", u.encodeDelta())
	}
}

func compressionShrinks(s *script) {
	u := use[everytype.Archive](s)
	u.next(func(v *everytype.Archive) { *v = everytype.Archive{Data: make([]byte, 2000)} })
	expectReadable(u, 60)
}

// deflated returns a payload of content that states the given size.
func deflated(size uint64, content []byte, level int) []byte {
	payload := bytes.NewBuffer(binary.AppendUvarint([]byte{1}, size))
	stream, _ := flate.NewWriter(payload, level) // fails only for an unknown level
	_, _ = stream.Write(content)                 // a bytes.Buffer cannot fail
	_ = stream.Close()
	return payload.Bytes()
}

// offerPayloads returns a function that expects Go's verdict on a payload and reports it, and the most bytes of content.
func offerPayloads(s *script) (accepts func(payload []byte) bool, limit int) {
	u := use[everytype.Archive](s)
	limit = u.st.BodyBytes()
	return func(payload []byte) bool {
		return u.decode("decode", encoded(func(w *bitstream.Writer) { w.WriteBytes(payload, limit+1) }))
	}, limit
}

func damagedPayloads(s *script) {
	accepts, limit := offerPayloads(s)
	empty := make([]byte, 3) // the fields of an empty Archive
	good := deflated(3, empty, flate.BestSpeed)
	s.require(accepts(good) && accepts(append([]byte{0}, empty...)), "Go refuses a good payload")
	s.require(accepts(append([]byte{1, 0x83, 0}, good[2:]...)), "Go refuses a size that is not in its shortest form")
	for _, payload := range [][]byte{
		{}, {0}, {1}, {2, 3, 0, 0, 0}, {0, 0, 0, 0, 0}, good[:len(good)-1], append(good[:len(good):len(good)], 0),
		deflated(2, empty, 1), deflated(4, empty, 1), deflated(1<<63, empty, 1), deflated(1<<32+3, empty, 1),
		deflated(uint64(limit), empty, 1), deflated(3, make([]byte, 1<<20), 9), deflated(1<<20, make([]byte, 1<<20), 9),
		append([]byte{1}, bytes.Repeat([]byte{0xff}, 12)...),
	} {
		s.require(!accepts(payload), fmt.Sprintf("Go accepts the payload %x", payload))
	}
}

func damagedStreams(s *script) {
	rng := rand.New(rand.NewPCG(12, 0))
	accepts, _ := offerPayloads(s)
	for round := range toolchain.Size(60, 300) {
		data := []byte(anyText(rng, rng.IntN(1500)))
		if round%3 == 0 {
			data = bytes.Repeat(data[:min(len(data), rng.IntN(9))], 200)
		}
		content := encoded(func(w *bitstream.Writer) { w.WriteCount(0, 40); w.WriteBytes(data, 2000); w.WriteCount(0, 50) })
		payload := deflated(uint64(len(content)), content, []int{flate.HuffmanOnly, flate.NoCompression, 1, 9}[round%4])
		s.require(accepts(payload), "Go refuses a good payload")
		for range 5 {
			accepts(damage(rng, payload))
			head := min(len(payload), 60) // where the codes are
			accepts(append(damage(rng, payload[:head]), payload[head:]...))
		}
	}
}

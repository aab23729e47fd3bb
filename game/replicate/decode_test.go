package replicate_test

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/replicate"
)

// packed returns values and widths, in turn, as bytes.
func packed(fields ...uint64) []byte {
	var w bitstream.Writer
	for field := range slices.Chunk(fields, 2) {
		w.WriteBits(field[0], int(field[1]))
	}
	return w.Bytes()
}

func TestMessagesAreAsTheFormatSays(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly})
	fingerprint := uint64(crc32.ChecksumIEEE([]byte("\x03\x40\x00\x01\x06health\x07\x00\x64\x00")))
	p.set(9, 97)
	first := p.next()
	assert.Equal(t, packed(
		1, 16, 0, 1, 1, 1, 1, 1, // tick 1, not odd, age 1, more
		1, 1, fingerprint, 32, 1, 1, 1, 1, 1, 1, // long, high 0, part 0, size 0
		1, 1, 2+4*25, 8, // a run of one spawn
		1, 1, 0, 1, 1, 1, 8, 7, 1, 3, // born now, no baseline, id 8+1
		1, 1, 1, 1, 0, 1, // the list: column 0, and no more
		1, 1, 5, 4, // 3 below the default
		0, 1, // end
	), first.Data)

	p.deliver(first)
	p.set(9, 100)
	assert.Equal(t, packed(
		2, 16, 0, 1, 1, 1, 0, 1,
		1, 1, 2+2*25, 8, // a run of one update
		1, 1, 1, 1, 0, 1,
		1, 1, 6, 4, // 3 above the baseline
		0, 1,
	), p.next().Data)
}

func TestAServerCannotExceedTheClientsMaxEntities(t *testing.T) {
	server, client := newPair(t, replicate.Config{}), newPair(t, replicate.Config{MaxEntities: 10})
	for id := range uint64(11) {
		server.set(id)
		if err := client.replica.Decode(server.next().Data); id < 10 {
			require.NoError(t, err)
		} else {
			require.ErrorIs(t, err, replicate.ErrTooManyEntities)
		}
	}
	assert.Equal(t, 10, client.replica.Len())
}

func TestAFalseAckIsNamedByTheClient(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: healthOnly})
	p.set(1, 1)
	p.sync()
	p.set(1, 2)
	p.sender.Ack(p.next().Tag)
	p.set(1, 3)
	assert.ErrorContains(t, p.replica.Decode(p.next().Data), "acknowledge only messages that were decoded")
	assert.Equal(t, []uint64{1}, p.has(1))
}

// FuzzDecode puts any message into a golden stream. The stream goes on, so that
// a damaged model or state is also used.
func FuzzDecode(f *testing.F) {
	var streams [][][]byte
	for i, g := range goldens {
		_, messages := g.read(f)
		streams = append(streams, messages)
		for at := 0; at < len(messages); at += 7 {
			f.Add(uint8(i), uint8(at), messages[at])
		}
	}
	f.Fuzz(func(t *testing.T, stream, at uint8, message []byte) {
		cfg, messages := goldens[int(stream)%len(goldens)].config(), streams[int(stream)%len(goldens)]
		r, n := newPair(t, cfg).replica, int(at)%len(messages)
		for _, m := range messages[:n] {
			_ = r.Decode(m)
		}
		var before, after strings.Builder
		_ = r.Decode(nil) // which clears Changes
		describeDecode(&before, r, nil, nil)
		if r.Decode(message) != nil {
			describeDecode(&after, r, nil, nil)
			require.Equal(t, before.String(), after.String())
		}
		for _, m := range messages[n:min(n+20, len(messages))] {
			held := 0
			for s := range r.All() {
				if rest, ok := fits(layouts[s.Kind], s.Codes); !ok || len(rest) > 0 {
					t.Fatalf("%+v does not fit its fields", s)
				}
				held++
			}
			if held != r.Len() || held > cfg.MaxEntities {
				t.Fatalf("%d entities are held, and Len is %d", held, r.Len())
			}
			_ = r.Decode(m)
		}
	})
}

// fits reports whether codes begin with a value of some fields, and returns what follows.
func fits(fields []replicate.Field, codes []uint64) (rest []uint64, ok bool) {
	for _, f := range fields {
		if len(codes) == 0 {
			return nil, false
		}
		code := codes[0]
		codes = codes[1:]
		if f.List == nil && code>>f.Bits != 0 || f.List != nil && code > uint64(f.List.Max) {
			return nil, false
		}
		for ; f.List != nil && code > 0; code-- {
			if codes, ok = fits(f.List.Fields, codes); !ok {
				return nil, false
			}
		}
	}
	return codes, true
}

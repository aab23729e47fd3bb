package replicate_test

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// pack turns fields, each written as a binary number, into a message.
func pack(fields string) []byte {
	var message []byte
	n := 0
	for field := range strings.FieldsSeq(fields) {
		for _, digit := range slices.Backward([]byte(field)) {
			if n%8 == 0 {
				message = append(message, 0)
			}
			message[n/8] |= (digit - '0') << (n % 8)
			n++
		}
	}
	return message
}

// The expected bits are worked out from docs/replication.md.
func TestMessagesFollowTheDocumentedFormat(t *testing.T) {
	p := newPair(t, replicate.Config{Fields: []replicate.Field{
		{Name: "hp", Bits: 7, Default: 100},
		{Name: "x", Bits: 32, Float: true},
	}})
	const three = 0x4040_0000 // as a float32
	fingerprint := crc32.ChecksumIEEE([]byte("\x01\x40" + "\x02hp\x07\x64" + "\x01x\xa0\x00"))

	assert.Equal(t, pack(fmt.Sprintf("1 %032b 00000001", fingerprint)+ // full, tick 1
		" 0 0 1 1"+ // none gone; two new
		" 00000101 0 1 1 0010 10"+ // id 5: x stays whole, and rises by 3
		" 0 1 0 1 0 001 1", // id 5+2: hp falls by 2
	), p.sync(entities{5: {100, three}, 7: {98, 0}}))

	assert.Equal(t, pack("0 0000000000000010 1"+ // delta, tick 2, against 1 tick ago
		" 1 1 0"+ // the first is gone
		" 1 0 1 0 00001 0"+ // the other changed: x is no longer whole, and its bits rise by 1
		" 1", // none new
	), p.sync(entities{7: {98, 1}}))

	all := entities{}
	for id := range uint64(20) {
		all[id] = []uint64{100, 0}
	}
	p.sync(all)
	all[2], all[3] = []uint64{99, 0}, []uint64{99, 0}
	assert.Equal(t, pack("0 0000000000000100 1 0"+
		" 1 1 0 1 1 0 1 0 0"+ // runs: skip 3 from -1, then 2 long; no more
		" 1 0 000 1 0 000 1",
	), p.sync(all))
}

func TestAnIDThatIsInUseOrWrapsIsMalformed(t *testing.T) {
	p := newPair(t, health)
	p.sync(entities{5: {100}})
	const unchanged = "0 0000000000000010 1 0 0 "
	largest := strings.Repeat("11111111 ", 9) + "00000001"
	for _, spawns := range []string{"0 1 0 00000101 0", "0 1 1 " + largest + " 0 1 0"} {
		assert.ErrorContains(t, p.replica.Decode(pack(unchanged+spawns)), "out of order or in use")
	}
	p.expect(pack(unchanged+"0 1 0 00000110 0"), entities{5: {100}, 6: {100}})
}

func FuzzDecode(f *testing.F) {
	cfg := replicate.Config{History: 4, MaxEntities: 16, Fields: []replicate.Field{
		{Bits: 1}, {Bits: 7, Default: 100}, {Bits: 32, Float: true}, {Bits: 64}, {Bits: 3}, {Bits: 12}, {Bits: 33}, {Bits: 2},
	}}
	world := func(tick uint64) entities {
		all := entities{}
		for id := tick; id < tick+9; id++ {
			all[id*id] = []uint64{id & 1, 100, 0x4000_0000 + (id&tick)<<21, id << 60, 0, tick * (id / 8), 0, 0}
		}
		return all
	}
	p := newPair(f, cfg)
	first, second := p.sync(world(1)), p.sync(world(2))
	f.Add(p.sync(world(3)), p.sync(world(4)))
	f.Add(first, []byte{})
	p.sender = p.world.NewSender()
	f.Add(p.sync(world(5)), p.sync(world(6)))

	f.Fuzz(func(t *testing.T, a, b []byte) {
		p := newPair(t, cfg)
		require.NoError(t, p.replica.Decode(first))
		require.NoError(t, p.replica.Decode(second))
		for _, message := range [][]byte{a, b} {
			before, tick := p.held(), p.replica.Tick()
			if p.replica.Decode(message) != nil {
				require.Equal(t, before, p.held())
				require.Equal(t, tick, p.replica.Tick())
				continue
			}
			// A World accepts only so many entities, with codes that fit.
			require.Greater(t, p.replica.Tick(), tick)
			require.Len(t, p.held(), p.replica.Len())
			newPair(t, cfg).sync(p.held())
		}
	})
}

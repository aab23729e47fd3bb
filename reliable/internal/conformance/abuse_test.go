package conformance

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestAbandonedMessagesCostLittleMoreThanTheirBytes(t *testing.T) {
	const size, last = (1<<20)/fragmentSize*fragmentSize + 1, (1 << 20) / fragmentSize // the last fragment has one byte
	for name, abandon := range map[string]func(id uint64) []byte{
		"skipped": func(id uint64) []byte {
			return join(reliablePiece(ordered, id, size, last), skipFrame(ordered, id, size))
		},
		"superseded": func(id uint64) []byte { return reliablePiece(latest, id, size, last) },
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := newWorld(t, func(cfg *reliable.Config) {
				for i := range cfg.Channels {
					cfg.Channels[i] = reliable.Channel{Mode: cfg.Channels[i].Mode}
				}
			}).connect(clientParams())
			var frames []byte
			for id := uint64(0); len(frames) < 450; id++ {
				frames = join(frames, abandon(id))
			}
			datagram := c.seal(askNow, frames)

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			c.write(datagram)
			runtime.ReadMemStats(&after)
			require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(128<<10), "for a datagram of %d bytes", len(datagram))
			require.Empty(t, c.poll(reliable.Closed))
		})
	}
}

func TestPeerThatReportsNearlyAllLostIsSlowed(t *testing.T) {
	const offered = liarTicks * channelCount * 350 // what the game sends
	var sent uint64
	require.NoError(t, play(t, func(s *scene) {
		s.ackWith(0, []byte{1})
		sent = s.conn.Stats().BytesSent
	}))
	require.Less(t, sent, uint64(4*offered))
}

package recovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func at(milliseconds float64) mono.Time { return mono.Time(milliseconds * float64(ms)) }

func TestAcksWaitUnlessThereIsReasonToHurry(t *testing.T) {
	var a Acker
	a.Init(60 * ms)
	for _, c := range []struct {
		why    string
		number uint64
		ask    wire.Ask
		due    mono.Time
	}{
		{"not asked", 1, wire.AskNone, mono.Never},
		{"asked", 2, wire.AskSoon, at(70)},
		{"asked at once", 3, wire.AskNow, at(10)},
		{"after a gap", 5, wire.AskSoon, at(10)},
		{"second after a gap", 6, wire.AskSoon, at(10)},
		{"third after a gap", 7, wire.AskSoon, at(70)},
		{"late", 4, wire.AskSoon, at(10)},
		{"after a gap, but not asked", 9, wire.AskNone, mono.Never},
	} {
		a.Arrived(at(10), &wire.Header{Number: c.number, Ask: c.ask}, false)
		assert.Equal(t, c.due, a.Due(), c.why)
		assert.True(t, a.HasNews(), c.why)
		a.Write(at(10), new([wire.MaxRuns]byte))
		assert.False(t, a.HasNews(), c.why)
	}
}

func TestAckReachesBackToALatePacket(t *testing.T) {
	var a Acker
	a.Init(60 * ms)
	var room [wire.MaxRuns]byte
	for n := range uint64(20) {
		a.Arrived(at(1), &wire.Header{Number: n + 3, Ask: wire.AskSoon}, false)
		a.Write(at(1), &room)
	}
	a.Arrived(at(5), &wire.Header{Number: 1, Ask: wire.AskSoon}, true)
	ack := a.Write(at(9), &room)

	assert.Equal(t, uint64(22), ack.Largest)
	assert.Equal(t, []byte{0x40 | 20, 0x80 | 1, 0xc0 | 1, 0}, ack.Runs, "20 arrived, one missing, one discarded")
	held, _ := ack.Hold.Duration()
	assert.Equal(t, 8*time.Millisecond, held, "the hold is the largest packet's")
}

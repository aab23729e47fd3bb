package handshake

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

var (
	goodReply    = wire.Reply{Version: 1, ServerKey: Key{1}}
	wrongKey     = wire.Reply{Version: 1, ServerKey: Key{2}}
	wrongVersion = wire.Reply{Version: 2, ServerKey: Key{1}}
)

// newDial returns a dial whose first hello left at time zero.
func newDial() *Dial {
	d := NewDial(Key{9}, new(goodReply.ServerKey))
	d.Transmit(0)
	return d
}

// expectNext checks that the dial is silent until the given millisecond, and what it then sends.
func expectNext(t *testing.T, d *Dial, at int64, first byte, to wire.Path) {
	t.Helper()
	require.Equal(t, ms(at), d.Deadline())
	early, _ := d.Transmit(ms(at) - 1)
	require.Nil(t, early)
	datagram, gotTo := d.Transmit(ms(at))
	require.Equal(t, first, datagram[0])
	require.Equal(t, to, gotTo)
}

func TestDialStartsOverAfterFourUnansweredInits(t *testing.T) {
	d := newDial()
	expectNext(t, d, 250, wire.TypeHello, wire.Path{})
	require.True(t, d.Replied(ms(300), here, &goodReply))
	require.False(t, d.Replied(ms(300), there, &goodReply), "the first address to answer wins")
	d.Proceed(ms(300), []byte{wire.TypeInit})
	for _, at := range []int64{300, 550, 800, 1050} {
		expectNext(t, d, at, wire.TypeInit, here)
	}
	expectNext(t, d, 1300, wire.TypeHello, wire.Path{})

	require.True(t, d.Replied(ms(1400), there, &goodReply))
	d.Proceed(ms(1400), []byte{wire.TypeInit})
	expectNext(t, d, 1400, wire.TypeInit, there)
	assert.Equal(t, 300*time.Millisecond, d.RTT())
}

func TestDialGoesBackToHellosAfterAnUnusableKey(t *testing.T) {
	d := NewDial(Key{9}, nil)
	d.Transmit(0)
	require.True(t, d.Replied(ms(10), here, &wrongKey), "with no key expected, any will do")
	d.Proceed(ms(10), nil)
	expectNext(t, d, 260, wire.TypeHello, wire.Path{})
	assert.True(t, d.Replied(ms(270), here, &goodReply))
}

func TestBadNewsIsBelievedOnlyTwiceToldAndAfterAGrace(t *testing.T) {
	for want, reply := range map[error]*wire.Reply{ErrServerKey: &wrongKey, ErrVersion: &wrongVersion} {
		d := newDial()
		require.False(t, d.Replied(ms(10), here, reply))
		assert.NoError(t, d.Failure(ms(9000), true))

		require.False(t, d.Replied(ms(260), here, reply))
		assert.NoError(t, d.Failure(ms(1009), false))
		assert.ErrorIs(t, d.Failure(ms(500), true), want, "better than a bare timeout")
		d.Transmit(ms(1000))
		assert.Equal(t, ms(1010), d.Deadline())
		assert.ErrorIs(t, d.Failure(ms(1010), false), want)
	}
}

func TestGoodReplyOverrulesBadOnes(t *testing.T) {
	d := newDial()
	for range 2 {
		d.Replied(ms(1), here, &wrongKey)
	}
	require.True(t, d.Replied(ms(900), here, &goodReply))
	for range 2 {
		d.Replied(ms(901), here, &wrongVersion)
	}
	assert.NoError(t, d.Failure(ms(5000), true))
}

func TestDialOwnsOnlyItsNonce(t *testing.T) {
	assert.True(t, newDial().Owns([]byte{9, 0, 0, 0, 0, 0, 0, 0}))
	assert.False(t, newDial().Owns([]byte{9, 0, 0, 0, 0, 0, 0, 1}))
}

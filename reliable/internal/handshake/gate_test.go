package handshake

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

var (
	here  = at("127.0.0.2:5000")
	there = at("[::1]:5000")
)

func ms(n int64) mono.Time { return mono.Time(n) * mono.Time(time.Millisecond) }

func pairOf(t *testing.T, seed byte) *KeyPair {
	pair, err := NewKeyPair(Key{1: seed})
	require.NoError(t, err)
	return pair
}

// knock returns an init with the cookie that g gives to here at the given time.
func knock(g *Gate, now mono.Time) *wire.Init {
	hello := wire.Hello{Offer: offer(), Nonce: Key{9}}
	return &wire.Init{Offer: hello.Offer, Version: 1, Cookie: g.Reply(now, here, &hello).Cookie, Noise: hello.Nonce[:]}
}

func TestCookieOpensTheGateForItsOwnerAlone(t *testing.T) {
	g := NewGate(pairOf(t, 1), Key{1})
	now := ms(60_000)
	require.True(t, g.Admits(now, here, knock(g, now)))

	for _, from := range []string{"127.0.0.2:5001", "127.0.0.3:5000", "[::127.0.0.2]:5000"} {
		assert.False(t, g.Admits(now, at(from), knock(g, now)), from)
	}
	for _, link := range []*wire.Link{{Carrier: 1}, {Name: "another peer"}} {
		assert.False(t, g.Admits(now, wire.Path{Remote: here.Remote, Link: link}, knock(g, now)), link)
	}
	for name, change := range map[string]func(*wire.Init){
		"another ephemeral key": func(i *wire.Init) { i.Noise[31]++ },
		"another version":       func(i *wire.Init) { i.Version, i.Offer.Highest = 2, 2 },
		"a version not offered": func(i *wire.Init) { i.Offer = wire.Offer{Lowest: 2, Highest: 3} },
	} {
		init := knock(g, now)
		change(init)
		assert.False(t, g.Admits(now, here, init), name)
	}
	for bit := range 8 * wire.CookieSize {
		init := knock(g, now)
		init.Cookie[bit/8] ^= 1 << (bit % 8)
		assert.False(t, g.Admits(now.Add(time.Second), here, init), "bit %d", bit)
	}
}

func TestCookieLastsFiveSeconds(t *testing.T) {
	g := NewGate(pairOf(t, 1), Key{1})
	for _, issued := range []mono.Time{ms(100), ms(199), ms(math.MaxUint32 * 100)} {
		init := knock(g, issued)
		assert.False(t, g.Admits(issued-ms(100), here, init), "before it was issued")
		assert.True(t, g.Admits(issued+ms(5000), here, init))
		assert.False(t, g.Admits(issued+ms(5100), here, init))
	}
}

func TestResetTokensOutliveARestartAndCookiesDoNot(t *testing.T) {
	before, after := NewGate(pairOf(t, 1), Key{1}), NewGate(pairOf(t, 1), Key{2})
	assert.False(t, after.Admits(0, here, knock(before, 0)))
	assert.Equal(t, before.Reset(7), after.Reset(7))
	assert.NotEqual(t, before.Reset(7), before.Reset(8))
	assert.NotEqual(t, before.Reset(7), NewGate(pairOf(t, 2), Key{1}).Reset(7))
}

package handshake

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func terms(protocol string) wire.Params {
	return wire.Params{
		Protocol: protocol, MaxDatagram: 1200, Timeout: time.Second,
		Channels: []wire.Limits{{Mode: wire.Unreliable, MaxMessage: 1, Window: 1, WindowMessages: 1}},
	}
}

func initTo(t *testing.T, client *Initiator, serverKey Key) *wire.Init {
	datagram, err := client.Init(&wire.Reply{ServerKey: serverKey})
	require.NoError(t, err)
	require.Len(t, datagram, client.InitSize())
	var init wire.Init
	require.True(t, init.Parse(datagram))
	return &init
}

func TestInitiatorRecoversFromBadResponses(t *testing.T) {
	server, client := pairOf(t, 1), NewInitiator(pairOf(t, 2), new(terms("client")))
	datagram, serverKeys, err := Respond(server, Key{1: 3}, initTo(t, client, server.Public), func(p *wire.Params) wire.Params {
		return terms("hello, " + p.Protocol)
	})
	require.NoError(t, err)
	var response wire.Response
	require.True(t, response.Parse(datagram))

	for name, damage := range map[string]func([]byte){
		"a key of low order": func(b []byte) { clear(b[:wire.KeySize]) },
		"another key":        func(b []byte) { b[0]++ },
		"a bad tag":          func(b []byte) { b[len(b)-1]++ },
	} {
		bad := wire.Response{Noise: bytes.Clone(response.Noise)}
		damage(bad.Noise)
		_, _, err := client.Finish(&bad)
		require.Error(t, err, name)

		keys, params, err := client.Finish(&response)
		require.NoError(t, err, name)
		assert.Equal(t, terms("hello, client"), params)
		assert.Equal(t, serverKeys, keys)
		assert.NotEqual(t, keys.ToServer, keys.ToClient)
	}
}

func TestInitRepeatsExactlyEvenAfterAnUnusableKey(t *testing.T) {
	server, client := pairOf(t, 1), NewInitiator(pairOf(t, 2), new(terms("client")))
	first := initTo(t, client, server.Public)
	_, err := client.Init(&wire.Reply{})
	require.Error(t, err)
	assert.Equal(t, first, initTo(t, client, server.Public))
}

func TestServerDecidesNothingAboutAnInitThatItCannotTrust(t *testing.T) {
	server, client := pairOf(t, 1), NewInitiator(pairOf(t, 2), new(terms("client")))
	widened, lowOrder := initTo(t, client, server.Public), initTo(t, client, server.Public)
	widened.Offer.Highest++
	clear(lowOrder.Noise[:wire.KeySize])
	for name, init := range map[string]*wire.Init{
		"an altered offer":     widened,
		"a key of low order":   lowOrder,
		"for another server":   initTo(t, client, pairOf(t, 4).Public),
		"malformed parameters": initTo(t, NewInitiator(pairOf(t, 2), &wire.Params{}), server.Public),
	} {
		datagram, _, err := Respond(server, Key{1: 3}, init, func(*wire.Params) wire.Params {
			t.Error("decided about", name)
			return wire.Params{}
		})
		assert.Error(t, err, name)
		assert.Nil(t, datagram, name)
	}
}

package conformance

import (
	"bytes"
	"encoding"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

// FuzzHandshake puts its input at each place where a handshake reads a
// stranger's bytes. The second decoder says what should come of it.
func FuzzHandshake(f *testing.F) {
	w := newWorld(f)
	body := tokenBody(w.Now().Add(time.Minute), serverPublic, "ada", "red team")
	places := []struct {
		try   func(*testing.T, []byte)
		seeds [][]byte
	}{
		{fuzzDatagramAtServer, [][]byte{w.client().hello(), join(unhex("02 010101"), make([]byte, 70)), join(unhex("50"), make([]byte, 22))}},
		{fuzzDatagramAtClient, [][]byte{join(unhex("81"), make([]byte, 85)), join(unhex("82"), make([]byte, 60)), join(unhex("83"), make([]byte, 16))}},
		{fuzzClientParams, [][]byte{clientParams().encode(), clientParams().with(99, []byte("new")).encode()}},
		{fuzzServerParams, [][]byte{serverParams().encode(), unhex("0a 05 05 00 02 6e6f")}},
		{fuzzToken, [][]byte{body}},
	}
	for i, place := range places {
		for _, seed := range place.seeds {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, place uint8, data []byte) {
		places[int(place)%len(places)].try(t, data[:min(len(data), 1000)])
	})
}

func fuzzDatagramAtServer(t *testing.T, data []byte) {
	c := newWorld(t).client()
	answer := c.ask(data)
	require.LessOrEqual(t, len(answer), len(data), "amplified")
	isHello := len(data) >= 128 && bytes.HasPrefix(data, []byte("\x01gamewire"))
	require.Equal(t, isHello, len(answer) == 86)
	require.Zero(t, c.srv.Stats().Handshakes)
}

// fuzzDatagramAtClient shows the input to a client at both stages, as it is and
// addressed to the handshake. No single datagram may keep it from connecting.
func fuzzDatagramAtClient(t *testing.T, data []byte) {
	s := newWorld(t).serve()
	addressed := bytes.Clone(data)
	if len(data) > 0 {
		copy(addressed[1:], s.hello[11:43])
	}
	s.write(data)
	s.write(addressed)
	s.write(s.reply())
	inits := drain(s.sock)
	require.Len(t, inits, 1)
	s.init = inits[0]
	s.write(data)
	s.write(addressed)
	s.write(s.response(serverParams().encode()))
	require.Len(t, poll(s.cli, reliable.Connected), 1)
}

func fuzzClientParams(t *testing.T, list []byte) {
	c := newWorld(t).client()
	response := c.ask(c.init(list))
	_, ok := decodeParams(list, false)
	require.Equal(t, ok, response != nil)
	if !ok {
		return
	}
	if c.finish(response); c.server[idRefusal] == nil {
		c.write(c.seal(askNow))
		connected := c.poll(reliable.Connected)
		require.Len(t, connected, 1)
		exercise(c.world, c.srv, connected[0].Conn)
	}
}

func fuzzServerParams(t *testing.T, list []byte) {
	s := newWorld(t).serve()
	s.greet()
	s.write(s.response(list))
	events := poll(s.cli, reliable.Connected, reliable.Closed)
	_, ok := decodeParams(list, true)
	require.Equal(t, ok, len(events) == 1)
	if ok && events[0].Kind == reliable.Connected {
		exercise(s.world, s.cli, s.conn)
	}
}

// exercise uses a connection to the limits that its silent peer announced.
func exercise(w *world, e *reliable.Endpoint, conn *reliable.Conn) {
	accepted := 0
	for channel := range channelCount {
		if conn.SendTracked(channel, make([]byte, conn.MaxMessage(channel)), 0) == nil {
			accepted++
		}
	}
	conn.Flush()
	w.Advance(50 * time.Millisecond)
	conn.Abort(0, "")
	require.Len(w.t, poll(e, reliable.Lost), accepted)
}

// fuzzToken presents the input as a token, and then signed, as a careless backend might issue it.
func fuzzToken(t *testing.T, body []byte) {
	var admitted *reliable.Token
	w := newWorld(t, withTokens, func(cfg *reliable.Config) {
		cfg.Admit = func(r reliable.Request) error { admitted = r.Token; return nil }
	})
	require.NotNil(t, w.client().handshake(clientParams().with(idToken, body)))
	if w.client().handshake(clientParams().with(idToken, sign(body))) == nil {
		require.Equal(t, body, tokenBody(admitted.Expires, serverPublic, admitted.User, string(admitted.Data)))
		require.Greater(t, admitted.Expires.Unix(), w.Now().Unix())
	}
}

// FuzzKeyText holds the four kinds of key to the standard's grammar.
func FuzzKeyText(f *testing.F) {
	prefixes := []string{"gw1-secret-", "gw1-public-", "gw1-token-secret-", "gw1-token-public-"}
	for _, prefix := range prefixes {
		f.Add(fmt.Sprintf("%s%x", prefix, serverPublic))
	}
	f.Add(fmt.Sprintf("\ufeff gw1-public-%X\r\n", serverPublic))
	f.Add("gw1-secret-00")
	grammar := regexp.MustCompile(`^(gw1-[a-z-]+-)([0-9a-fA-F]{64})$`)
	digits := regexp.MustCompile(`[0-9a-fA-F]{16}`)

	f.Fuzz(func(t *testing.T, text string) {
		match := grammar.FindStringSubmatch(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
		for i, key := range []interface {
			encoding.TextMarshaler
			encoding.TextUnmarshaler
		}{new(reliable.PrivateKey), new(reliable.PublicKey), new(reliable.TokenSigner), new(reliable.TokenKey)} {
			err := key.UnmarshalText([]byte(text))
			want := strings.Repeat("0", 64) // a failure leaves the key alone
			if match != nil && match[1] == prefixes[i] {
				require.NoError(t, err)
				want = strings.ToLower(match[2])
			} else {
				require.Error(t, err)
				require.False(t, digits.MatchString(err.Error()), "the error may quote a secret")
			}
			require.Equal(t, prefixes[i]+want, string(must(key.MarshalText())))
		}
	})
}

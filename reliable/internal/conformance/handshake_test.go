package conformance

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestUnknownParametersAreSkipped(t *testing.T) {
	future := join(varint(63), sized(nil), varint(63), sized([]byte("again")), varint(0), sized([]byte{1}), varint(1<<63), sized(make([]byte, 200)))

	c := newWorld(t).client()
	c.finish(c.ask(c.init(join(future, clientParams().encode(), future))))
	c.send(reliableFrame(ordered, 0, "hi"))
	require.Equal(t, []string{"hi"}, c.messages())

	s := newWorld(t).serve()
	s.greet()
	s.write(s.response(join(future, serverParams().encode(), future)))
	require.Len(t, poll(s.cli, reliable.Connected), 1)
}

func TestLaterClientIsAcceptedOnCommonGround(t *testing.T) {
	c := newWorld(t).client()
	c.versions = []byte{1, 9, 1}
	p := clientParams().with(idMaxDatagram, varint(65535))
	require.Nil(t, c.handshake(p.with(idChannels, join(p[idChannels], record(200, 1, 1, 1)))))
	c.send(reliableFrame(ordered, 0, "hi"))
	require.Equal(t, []string{"hi"}, c.messages())

	c.versions = []byte{2, 9, 2}
	require.Equal(t, byte(1), c.ask(c.hello())[53], "the reply names the server's version")
}

func TestMalformedParametersAreDropped(t *testing.T) {
	for name, change := range map[string]func(params) []byte{
		"nothing":          func(params) []byte { return nil },
		"repeated":         func(p params) []byte { return join(p.encode(), varint(idAckDelay), sized(varint(25))) },
		"cut short":        func(p params) []byte { return join(p.encode(), varint(99, 2), []byte{0}) },
		"no protocol":      set(idProtocol, nil),
		"long protocol":    set(idProtocol, make([]byte, 65)),
		"no channels":      set(idChannels, []byte{}),
		"33 channels":      set(idChannels, bytes.Repeat(record(1, 1, 1, 1), 33)),
		"huge message":     set(idChannels, record(1, 1<<30+1, 1<<31-1, 1)),
		"huge window":      set(idChannels, record(1, 1, 1<<31, 1)),
		"small window":     set(idChannels, record(1, 2, 1, 1)),
		"no messages":      set(idChannels, record(1, 1, 1, 0)),
		"65,537 messages":  set(idChannels, record(1, 1, 1, 65537)),
		"small datagram":   set(idMaxDatagram, varint(511)),
		"huge datagram":    set(idMaxDatagram, varint(65536)),
		"long ack delay":   set(idAckDelay, varint(151)),
		"spare byte":       set(idAckDelay, varint(25, 0)),
		"short timeout":    set(idTimeout, varint(99)),
		"long timeout":     set(idTimeout, varint(86_400_001)),
		"short instance":   set(idInstance, make([]byte, 7)),
		"short id":         set(idConnID, make([]byte, 3)),
		"long reset token": set(idReset, make([]byte, 17)),
	} {
		t.Run(name, func(t *testing.T) {
			c := newWorld(t).client()
			require.Nil(t, c.ask(c.init(change(clientParams()))))

			s := c.serve()
			s.greet()
			s.write(s.response(change(serverParams())))
			require.Empty(t, poll(s.cli, reliable.Connected, reliable.Closed))
		})
	}
}

func set(id uint64, value []byte) func(params) []byte {
	return func(p params) []byte { return p.with(id, value).encode() }
}

func TestRefusalsNameTheirCause(t *testing.T) {
	w := newWorld(t, withTokens, func(cfg *reliable.Config) { cfg.MaxConns = 1 })
	refused := func(cause uint64, p params) {
		t.Helper()
		refusal := w.client().handshake(p)
		require.NotNil(t, refusal)
		require.Equal(t, cause, refusal.cause)
	}
	good := clientParams().with(idToken, w.token())
	later := w.Now().Add(time.Second)
	refused(causeProtocol, good.with(idProtocol, []byte("arena/4")))
	refused(causeChannels, good.with(idChannels, record(2, 1, 1, 1)))
	refused(causeTokenMissing, good.with(idToken, nil))
	refused(causeTokenInvalid, good.with(idToken, flipped(w.token(), 45)))
	refused(causeTokenInvalid, good.with(idToken, sign(flipped(tokenBody(later, serverPublic, "", ""), 0))))
	refused(causeTokenExpired, good.with(idToken, sign(tokenBody(w.Now(), serverPublic, "", ""))))
	refused(causeTokenServer, good.with(idToken, sign(tokenBody(w.Now(), signerPublic, "", ""))))

	w.connect(good)
	other := good.with(idToken, sign(tokenBody(later, serverPublic, "bob", "")))
	refused(causeFull, other)
	w.srv.Drain()
	refused(causeDraining, other)
}

func flipped(b []byte, i int) []byte {
	b = bytes.Clone(b)
	b[i] ^= 1
	return b
}

func TestDamagedInitIsDroppedAndRepeatGetsTheSameResponse(t *testing.T) {
	c := newWorld(t).client()
	init := c.init(clientParams().encode())
	for i := range init {
		require.Nil(t, c.ask(flipped(init, i)), "byte %d flipped", i)
		require.Nil(t, c.ask(init[:i]), "cut to %d bytes", i)
	}
	require.Nil(t, c.world.client().ask(init), "from another address")

	c.Advance(5 * time.Second)
	response := c.ask(init)
	c.finish(response)
	require.Equal(t, response, c.ask(init))
	c.Advance(time.Minute)
	require.Nil(t, c.ask(init))
	require.Empty(t, c.poll(reliable.Connected))
}

func TestOldConnectionIsReplacedOnlyOnTheFirstDataPacket(t *testing.T) {
	w := newWorld(t, withTokens)
	p := clientParams().with(idToken, w.token())
	old, _ := w.connect(p)
	newer := w.client()
	require.Nil(t, newer.handshake(p))
	require.Empty(t, framesOf(old.send()))
	require.Empty(t, w.poll(reliable.Connected, reliable.Closed))
	newer.send()
	require.Equal(t, []frame{{kind: closing, farewell: farewell{cause: causeReplaced}}}, framesOf(old.receive()))
}

package reliable_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// helloFrom lays out a hello as the specification does.
func helloFrom(nonce int) []byte {
	hello := make([]byte, 128)
	copy(hello, "\x01gamewire\x01\x01")
	binary.LittleEndian.PutUint32(hello[11:], uint32(nonce))
	return hello
}

// recordedPair is a pair, and all the packets of its handshake and first talk.
func recordedPair(t *testing.T) (*pair, []netsim.Packet) {
	p := &pair{world: newWorld(t, 1)}
	p.srv, p.cli = p.server(reliable.Config{}), p.client(reliable.Config{}, netsim.Link{})
	packets := p.record()
	p.up, p.down = p.connect(p.cli, p.srv)
	p.converse()
	p.Advance(200 * ms)
	p.Filter(nil)
	return p, *packets
}

// corruptions returns a datagram as it is, cut at every length, with each bit flipped, and lengthened.
func corruptions(datagram []byte) [][]byte {
	all := [][]byte{datagram, append(slices.Clone(datagram), 0)}
	for i := range 8 * len(datagram) {
		flipped := slices.Clone(datagram)
		flipped[i/8] ^= 1 << (i % 8)
		if all = append(all, flipped); i%8 == 0 {
			all = append(all, datagram[:i/8])
		}
	}
	return all
}

func TestJunkCutReplayedAndForgedPacketsChangeNothing(t *testing.T) {
	t.Parallel()
	p, genuine := recordedPair(t)
	random := rand.NewChaCha8([32]byte{1})
	var datagrams [][]byte
	for _, pk := range genuine {
		datagrams = append(datagrams, corruptions(pk.Data)...)
	}
	for i := range 256 * 8 {
		junk := make([]byte, []int{1, 17, 23, 40, 86, 128, 300, 1200}[i/256])
		_, _ = random.Read(junk)
		junk[0] = byte(i)
		datagrams = append(datagrams, junk)
	}

	stranger, before := p.socket(), []reliable.Stats{p.up.Stats(), p.down.Stats()}
	for _, datagram := range datagrams {
		p.inject(p.cli.sock, p.srv.addr(), datagram)
		p.inject(p.srv.sock, p.cli.addr(), datagram)
		_, in := stranger.Stats()
		p.inject(stranger, p.srv.addr(), datagram)
		p.Advance(0)
		_, answered := stranger.Stats()
		size := int(answered.SentBytes - in.SentBytes)
		require.Less(t, size, max(len(datagram), 1), "an answer is smaller than %x", datagram)
		if size > 0 {
			require.True(t, datagram[0] == typeHello || datagram[0]&(bitData|bitServer) == bitData, "%x was answered", datagram)
		}
	}
	assert.Equal(t, before, []reliable.Stats{p.up.Stats(), p.down.Stats()})
	stats := p.srv.Stats()
	assert.Equal(t, []int{1, 1}, []int{stats.Conns, stats.Handshakes})
	assert.NotContains(t, []uint64{stats.DroppedMalformed, stats.DroppedUnknown, stats.DroppedForged, stats.DroppedReplayed}, uint64(0))
	assert.Equal(t, p.cli.addr(), p.down.RemoteAddr())
	p.converse()
	assert.Empty(t, slices.Concat(p.cli.events, p.srv.events))
}

func TestAnUnprovenAddressGetsAtMostThreeTimesWhatItSent(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{}, rtt40)
	bystander := p.socket()
	p.Filter(func(pk netsim.Packet) bool {
		if pk.From == p.cli.addr() { // a copy from elsewhere wins every race
			p.inject(bystander, pk.To, pk.Data)
		}
		out, in := bystander.Stats()
		require.LessOrEqual(t, in.SentBytes, 3*out.SentBytes)
		return true
	})
	p.say(p.down, 0, numbered(1, 1<<20))
	assert.Len(t, p.await(p.cli, reliable.Message).Data, 1<<20)
	assert.Equal(t, p.cli.addr(), p.down.RemoteAddr())
	_, in := bystander.Stats()
	assert.Positive(t, in.Sent, "it was challenged")
}

func TestAHundredThousandHellosLeaveNoStateAndDelayNobody(t *testing.T) {
	p := newPair(t, 1, reliable.Config{}, rtt40)
	p.Advance(15 * time.Second)
	flooder := p.socket()
	require.NoError(t, flooder.SetReadBuffer(1))
	var heap int64
	remembered := p.srv.Remembered()
	for tick := range 100 {
		for i := range 1000 {
			p.inject(flooder, p.srv.addr(), helloFrom(1000*tick+i))
		}
		p.say(p.up, 1, nil)
		p.Advance(20 * ms)
		require.Len(t, p.srv.take(reliable.Message), 1)
		if tick == 0 {
			heap = liveHeap()
		}
	}
	_, in := flooder.Stats()
	assert.EqualValues(t, 100_000, in.Sent)
	assert.Less(t, liveHeap()-heap, int64(100_000))
	assert.LessOrEqual(t, p.srv.Remembered(), remembered)
	assert.Zero(t, p.srv.Stats().Handshakes)
	assert.NoError(t, p.outcome(p.srv, reliable.Config{}, reliable.ConnectOptions{}))
}

func TestForgedHintsDoNotStopAConnect(t *testing.T) {
	t.Parallel()
	for name, offset := range map[string]int{"cookie": 40, "version": 53, "key": 60} {
		p := &pair{world: newWorld(t, 1)}
		p.srv, p.cli = p.server(reliable.Config{}), p.client(reliable.Config{}, rtt40)
		forgeries := 0
		p.Filter(func(pk netsim.Packet) bool {
			if pk.Data[0] == typeReply && forgeries == 0 {
				forged := slices.Clone(pk.Data)
				forged[offset] ^= 0x10
				for forgeries = 1; forgeries <= 3; forgeries++ {
					p.inject(p.srv.sock, pk.To, forged)
				}
				p.inject(p.srv.sock, pk.To, append([]byte{typeReset}, make([]byte, 16)...))
			}
			return true
		})
		assert.NotNil(t, p.dial(p.cli, p.srv))
		p.Advance(3 * time.Second)
		assert.Equal(t, []reliable.Kind{reliable.Connected}, kindsOf(eventsOf(p.cli.DefaultGroup())), name)
	}
}

func TestACookieOpensTheGateOnlyForItsAddressAndOnlyForAWhile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv, cli := w.server(reliable.Config{}), w.client(reliable.Config{}, rtt40)
	var init []byte
	w.Filter(func(pk netsim.Packet) bool {
		if pk.Data[0] == typeInit {
			init = slices.Clone(pk.Data)
		}
		return pk.Data[0] != typeInit
	})
	conn := w.dial(cli, srv)
	w.Advance(100 * ms)
	conn.Abort(0, "")
	w.Filter(nil)
	otherPort, err := w.Listen(cli.addr().Addr().String() + ":1")
	require.NoError(t, err)
	w.inject(otherPort, srv.addr(), init)
	w.inject(w.socket(), srv.addr(), init)
	w.Advance(6 * time.Second)
	w.inject(cli.sock, srv.addr(), init)
	w.Advance(time.Second)
	stats := srv.Stats()
	assert.Equal(t, []uint64{3, 1}, []uint64{stats.DroppedForged, stats.PacketsSent})
	assert.Zero(t, stats.Handshakes)
}

func TestAClientWhoseFirstPacketHasAnOddNumberStillTimesOut(t *testing.T) {
	t.Parallel()
	for _, number := range []uint16{0, 1, 1<<15 + 2, 1<<16 - 1} {
		w := newWorld(t, 1)
		srv, sock := w.server(reliable.Config{}), w.socket()
		exchange := func(datagram []byte) []byte {
			w.inject(sock, srv.addr(), datagram)
			w.Advance(ms)
			buf := make([]byte, 1500)
			n, _, _, _ := sock.Receive(buf)
			return buf[:n]
		}
		ephemeral, err := handshake.NewKeyPair(handshake.Key{1})
		require.NoError(t, err)
		client := handshake.NewInitiator(ephemeral, &wire.Params{
			Channels: []wire.Limits{{Mode: wire.ReliableOrdered, WindowMessages: 1}}, MaxDatagram: 1200, Timeout: time.Second,
		})
		var reply wire.Reply
		require.True(t, reply.Parse(exchange(slices.Replace(helloFrom(0), 11, 11+32, ephemeral.Public[:]...))))
		init, err := client.Init(&reply)
		require.NoError(t, err)
		var response wire.Response
		require.True(t, response.Parse(exchange(init)))
		keys, server, err := client.Finish(&response)
		require.NoError(t, err)

		cipher, err := chacha20poly1305.New(keys.ToServer[:])
		require.NoError(t, err)
		header := (&wire.Header{ConnID: server.ConnID, Number: uint64(number)}).Append(nil)
		exchange(cipher.Seal(header, binary.LittleEndian.AppendUint64(make([]byte, 4), uint64(number)), nil, header))
		w.Advance(time.Minute)
		assert.Zero(t, srv.Remembered(), "packet number %d", number)
		assert.Len(t, srv.take(reliable.Closed), len(srv.take(reliable.Connected)))
	}
}

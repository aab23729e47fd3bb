package conformance

import (
	"bytes"
	"crypto/ecdh"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
)

// A client speaks the protocol one step at a time, as its test directs. It has
// no timers and resends nothing. It fails the test if the server breaks a rule.
type client struct {
	*world
	sock     *netsim.Socket
	e        *ecdh.PrivateKey
	versions []byte // lowest, highest, chosen
	noise    transcript

	server             params
	toServer, toClient []byte

	sent  uint64            // the highest number used
	acked uint64            // the largest that the server has acknowledged
	fates map[uint64]uint64 // of our packets, by the server's latest word

	largest     uint64
	largestWide bool
	received    map[uint64]bool
}

func (w *world) client() *client {
	sock := w.socket()
	return &client{
		world: w, sock: sock, e: keyPair(bytes.Repeat([]byte{w.hosts}, 32)), versions: []byte{1, 1, 1},
		fates: map[uint64]uint64{}, received: map[uint64]bool{},
	}
}

func (c *client) write(datagram []byte) {
	_, err := c.sock.WriteTo(datagram, c.srv.LocalAddr())
	require.NoError(c.t, err)
	c.Advance(0)
}

func (c *client) read() [][]byte {
	c.Advance(0)
	return drain(c.sock)
}

// ask sends a datagram, and returns the only answer, or nil for silence.
func (c *client) ask(datagram []byte) []byte {
	c.t.Helper()
	c.write(datagram)
	answers := c.read()
	if len(answers) == 0 {
		return nil
	}
	require.Len(c.t, answers, 1)
	return answers[0]
}

func (c *client) hello() []byte {
	return join([]byte("\x01gamewire"), c.versions[:2], c.e.PublicKey().Bytes(), make([]byte, 85))
}

// init fetches a cookie, and returns an init with the given parameters.
func (c *client) init(list []byte) []byte {
	r := reader{b: c.ask(c.hello())}
	require.Equal(c.t, join([]byte{0x81}, c.e.PublicKey().Bytes()), r.take(33))
	cookie := r.take(20)
	require.Equal(c.t, join([]byte{1}, serverPublic), r.rest())
	var message []byte
	message, c.noise = sealInit(c.e, serverPublic, c.versions, list)
	return join([]byte{0x02}, c.versions, cookie, message)
}

// finish reads a response, and returns its parameters as they were sent.
func (c *client) finish(response []byte) (list []byte) {
	c.t.Helper()
	require.GreaterOrEqual(c.t, len(response), 57, "no response")
	require.Equal(c.t, join([]byte{0x82}, c.e.PublicKey().Bytes()[:8]), response[:9])
	list, toServer, toClient, err := openResponse(c.noise, c.e, response[9:])
	require.NoError(c.t, err)
	server, ok := decodeParams(list, true)
	require.True(c.t, ok, "malformed parameters %x", list)
	c.server, c.toServer, c.toClient = server, toServer, toClient
	return list
}

// handshake returns the server's refusal, or nil if it accepts.
func (c *client) handshake(p params) *farewell {
	c.t.Helper()
	if c.finish(c.ask(c.init(p.encode()))); c.server[idRefusal] == nil {
		return nil
	}
	r := reader{b: c.server[idRefusal]}
	return new(r.farewell())
}

// sealAs returns a data packet with any number.
func (c *client) sealAs(number uint64, flags byte, payload ...[]byte) []byte {
	c.sent = max(c.sent, number)
	header := join([]byte{isData | flags}, c.server[idConnID], fixed(number, int(width(flags, wide))))
	return join(header, aead(c.toServer).Seal(nil, nonce(number), join(payload...), header))
}

func (c *client) seal(flags byte, payload ...[]byte) []byte {
	if c.sent+1-c.acked >= 32768 {
		flags |= wide
	}
	return c.sealAs(c.sent+1, flags, payload...)
}

// send sends frames in the next packet, asking for an ack now, and returns what comes back at once.
func (c *client) send(frames ...[]byte) []packet {
	c.write(c.seal(askNow, frames...))
	return c.receive()
}

// acknowledge reports the latest packets, up to 47 runs of them, honestly.
func (c *client) acknowledge() {
	flags := byte(hasAck)
	if c.largestWide {
		flags |= wideAck
	}
	var runs []byte
	for n := c.largest; n > 0 && len(runs) < 47; {
		top := n
		for n > 0 && top-n < 63 && c.received[n] == c.received[top] {
			n--
		}
		runs = append(runs, map[bool]byte{true: arrived, false: missing}[c.received[top]]|byte(top-n))
	}
	c.write(c.seal(flags, fixed(c.largest, int(width(flags, wideAck))), []byte{0}, runs, []byte{0}))
}

func (c *client) receive() []packet { return c.opened(c.read()) }

func (c *client) opened(datagrams [][]byte) (packets []packet) {
	for _, datagram := range datagrams {
		packets = append(packets, c.open(datagram))
	}
	return packets
}

func (c *client) open(datagram []byte) packet {
	p := packet{datagram: datagram, flags: datagram[0]}
	r := reader{b: datagram[1:]}
	size := width(p.flags, wide)
	p.number = nearest(c.largest+1, r.fixed(size), 8*size)
	payload, err := aead(c.toClient).Open(nil, nonce(p.number), r.rest(), datagram[:1+size])
	require.NoError(c.t, err, "%x", datagram)

	r = reader{b: payload}
	r.expect(len(datagram) <= maxDatagram && p.number > 0 && !c.received[p.number])
	r.expect(p.flags&0xe0 == fromServer|isData && p.flags&0x18 != 0x18 && p.flags&(wideAck|hasAck) != wideAck)
	if p.flags&hasAck != 0 {
		largest, fates := r.ack(p.flags, c.acked)
		r.expect(largest <= c.sent)
		c.acked, p.ack = largest, payload[:len(payload)-len(r.b)]
		maps.Copy(c.fates, fates)
	}
	for p.body = r.b; r.more(); {
		f := r.frame()
		mustAsk := slices.Contains([]uint64{reliableWhole, reliableFragment, skip, credit, closing}, f.kind)
		r.expect(!mustAsk || p.flags&(askSoon|askNow) != 0)
		p.frames = append(p.frames, f)
	}
	if r.failed {
		c.t.Fatalf("the server's packet %d breaks the rules: flags %02x, payload %x", p.number, p.flags, payload)
	}
	if c.received[p.number] = true; p.number > c.largest {
		c.largest, c.largestWide = p.number, size == 4
	}
	return p
}

// skim takes the server's packets, and notes only how far their numbers have come.
func (c *client) skim() {
	for _, datagram := range c.read() {
		r := reader{b: datagram[1:]}
		size := width(datagram[0], wide)
		c.largest = max(c.largest, nearest(c.largest+1, r.fixed(size), 8*size))
	}
}

// listen acknowledges what the server sends for a time, and returns its frames.
func (c *client) listen(d time.Duration) (frames []frame) {
	for end := c.Now().Add(d); c.Now().Before(end); c.Advance(time.Millisecond) {
		if packets := c.receive(); len(packets) > 0 {
			frames = append(frames, framesOf(packets)...)
			c.acknowledge()
		}
	}
	return frames
}

func framesOf(packets []packet) (frames []frame) {
	for _, p := range packets {
		frames = append(frames, p.frames...)
	}
	return frames
}

func only(kind uint64, frames []frame) []frame {
	return slices.DeleteFunc(slices.Clone(frames), func(f frame) bool { return f.kind != kind })
}

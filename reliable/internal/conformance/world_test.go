package conformance

import (
	"crypto/ed25519"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// Every test has one channel of each mode, numbered one below its mode.
const (
	ordered = iota
	unordered
	latest
	unreliable
	sequenced
	channelCount
)

const (
	maxDatagram    = 512
	fragmentSize   = maxDatagram - 48
	maxMessage     = 2000
	window         = 4000
	windowMessages = 8
)

// The server's key is Bob's in RFC 7748, section 6.1, and the backend's is
// that of RFC 8032, section 7.1, test 1.
var (
	serverSecret = unhex("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb")
	serverPublic = unhex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f")
	signerSeed   = unhex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
	signerPublic = unhex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a")
)

// config spells out all that reaches the wire, so that no default can move it.
func config() reliable.Config {
	cfg := reliable.Config{
		Protocol: "arena/3", Key: reliable.PrivateKey(serverSecret),
		AckDelay: 25 * time.Millisecond, Timeout: 10 * time.Second, MaxDatagram: 1200,
	}
	for _, mode := range []reliable.Mode{
		reliable.ReliableOrdered, reliable.ReliableUnordered, reliable.ReliableLatest,
		reliable.Unreliable, reliable.UnreliableSequenced,
	} {
		cfg.Channels = append(cfg.Channels,
			reliable.Channel{Mode: mode, MaxMessage: maxMessage, Window: window, WindowMessages: windowMessages})
	}
	return cfg
}

func withTokens(cfg *reliable.Config) {
	cfg.TokenKeys = []reliable.TokenKey{reliable.TokenKey(signerPublic)}
}

func records(maxMessage, window, windowMessages uint64) (b []byte) {
	for channel := range byte(channelCount) {
		b = join(b, record(channel+1, maxMessage, window, windowMessages))
	}
	return b
}

func clientParams() params {
	return params{
		idProtocol: []byte("arena/3"), idChannels: records(maxMessage, window, windowMessages),
		idMaxDatagram: varint(maxDatagram), idAckDelay: varint(25), idTimeout: varint(10_000), idInstance: []byte("instance"),
	}
}

func tokenBody(expires time.Time, server []byte, user, data string) []byte {
	return join([]byte{1}, fixed(uint64(expires.Unix()), 8), server, []byte{byte(len(user))}, []byte(user), []byte(data))
}

func sign(body []byte) []byte {
	return join(body, ed25519.Sign(ed25519.NewKeyFromSeed(signerSeed), join([]byte("gamewire token"), body)))
}

// A world is a real server on a virtual network with perfect links.
type world struct {
	*netsim.Network
	t     testing.TB
	cfg   reliable.Config
	srv   *reliable.Endpoint
	hosts byte
}

func newWorld(t testing.TB, options ...func(*reliable.Config)) *world {
	w := &world{Network: netsim.New(1), t: t, cfg: config()}
	for _, change := range options {
		change(&w.cfg)
	}
	w.srv = must(reliable.NewServer(w.socket(), w.cfg))
	return w
}

func (w *world) socket() *netsim.Socket {
	w.hosts++
	return must(w.Listen(fmt.Sprintf("127.0.0.%d:5000", w.hosts)))
}

func (w *world) token() []byte {
	return sign(tokenBody(w.Now().Add(time.Minute), serverPublic, "ada", "red team"))
}

// connect returns a second client that is connected, and the server's side of it.
func (w *world) connect(p params) (*client, *reliable.Conn) {
	w.t.Helper()
	c := w.client()
	require.Nil(w.t, c.handshake(p))
	c.send()
	c.acknowledge()
	connected := w.poll(reliable.Connected)
	require.Len(w.t, connected, 1)
	return c, connected[0].Conn
}

// dial starts a real client.
func (w *world) dial(server net.Addr) (*reliable.Endpoint, *reliable.Conn) {
	e := must(reliable.NewClient(w.socket(), w.cfg))
	return e, must(e.Connect(server.String(), reliable.ConnectOptions{ServerKey: reliable.PublicKey(serverPublic)}))
}

// poll takes all the server's events, and returns those of the given kinds.
func (w *world) poll(kinds ...reliable.Kind) []reliable.Event { return poll(w.srv, kinds...) }

func poll(e *reliable.Endpoint, kinds ...reliable.Kind) (events []reliable.Event) {
	for ev := range e.Poll() {
		if slices.Contains(kinds, ev.Kind) {
			ev.Data = slices.Clone(ev.Data)
			events = append(events, ev)
		}
	}
	return events
}

func (w *world) messages() (data []string) {
	for _, ev := range w.poll(reliable.Message) {
		data = append(data, string(ev.Data))
	}
	return data
}

func drain(sock *netsim.Socket) (datagrams [][]byte) {
	var buf [2048]byte
	for {
		n, _, _, ok := sock.Receive(buf[:])
		if !ok {
			return datagrams
		}
		datagrams = append(datagrams, slices.Clone(buf[:n]))
	}
}

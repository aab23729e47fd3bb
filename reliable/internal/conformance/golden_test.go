package conformance

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// golden returns the lines of testdata/golden.txt by name. Released peers
// depend on those bytes, so nothing regenerates them.
func golden(t *testing.T) map[string][]byte {
	text, err := os.ReadFile("testdata/golden.txt")
	require.NoError(t, err)
	lines := map[string][]byte{}
	for line := range strings.Lines(string(text)) {
		if name, digits, _ := strings.Cut(strings.TrimSpace(line), " "); name != "" && name != "#" {
			lines[name] = unhex(digits)
		}
	}
	return lines
}

// goldenPackets are sent both ways. They have every header layout and every frame.
var goldenPackets = []struct {
	number  uint64
	flags   byte
	payload []byte
}{
	{1, askNow, nil},
	{2, 0, unhex("43 02 6869  64 796f")},
	{3, askSoon | hasAck, unhex("0100 04 01  80 000000 01 61  82 000000 00  a1 000000 62")},
	{4, askSoon | wide, join(unhex("e0 010000 d203 00"), piece(466, 0))},
	{5, askSoon | hasAck | wideAck, unhex("01000000 80 41 00  e0 010000 d203 01 d5d6")},
	{6, wide | hasAck, join(unhex("0100 ff 01  c3 00 d103 00"), piece(465, 0))},
	{7, wide | hasAck | wideAck, unhex("01000000 00 c1 00  c3 01 d103 01 d5")},
	{8, askSoon, unhex("02 00 020000 e807  01 00 01 ac02  a0 030000 63")},
	{0x12345, askNow | wide, unhex("03 0102030405060708  04 0807060504030201")},
	{0x12346, askNow, unhex("05 00 ac02 03 627965")},
}

// A constant is a source of randomness whose every byte is the same, so that
// what an endpoint sends does not depend on the order of its draws.
type constant byte

func (c constant) Read(b []byte) (int, error) {
	return copy(b, bytes.Repeat([]byte{byte(c)}, len(b))), nil
}

type riggedSocket struct {
	*netsim.Socket
	random constant
}

func (s riggedSocket) Rand() io.Reader { return s.random }

func goldenConfig(cfg *reliable.Config) {
	withTokens(cfg)
	cfg.MaxDatagram = maxDatagram
}

// converse returns the golden conversation, as the second client and server hold it.
func converse(t *testing.T) map[string][]byte {
	w := newWorld(t)
	c := w.client()
	c.e = keyPair(bytes.Repeat([]byte{2}, 32))
	connID, cookie := unhex("07070707"), make([]byte, 20)
	reset := mac(mac(serverSecret, []byte("gamewire reset")), connID)[:16]
	lines := map[string][]byte{
		"server-secret": serverSecret, "server-public": serverPublic, "token-secret": signerSeed, "token-public": signerPublic,
		"client-ephemeral-secret": c.e.Bytes(), "server-ephemeral-secret": bytes.Repeat([]byte{7}, 32),
		"token":              w.token(),
		"client-parameters":  clientParams().with(idToken, w.token()).with(idInstance, bytes.Repeat([]byte{2}, 8)).encode(),
		"server-parameters":  serverParams().with(idConnID, connID).with(idReset, reset).encode(),
		"refusal-parameters": unhex("0a 06 00 ac02 02 6e6f"),
		"hello":              c.hello(),
		"reply":              join([]byte{0x81}, c.e.PublicKey().Bytes(), cookie, []byte{1}, serverPublic),
		"reset":              join([]byte{0x83}, reset),
	}
	var message []byte
	message, c.noise = sealInit(c.e, serverPublic, c.versions, lines["client-parameters"])
	s := server{world: w, init: join([]byte{0x02}, c.versions, cookie, message)}
	lines["init"] = s.init
	lines["refusal"] = s.response(lines["refusal-parameters"])
	lines["response"] = s.response(lines["server-parameters"])
	c.finish(lines["response"])
	require.Equal(t, join(s.toServer[:], s.toClient[:]), join(c.toServer, c.toClient), "the recipe and the library disagree")
	lines["key-to-server"], lines["key-to-client"] = c.toServer, c.toClient

	for _, p := range goldenPackets {
		header := join([]byte{fromServer | isData | p.flags}, fixed(p.number, int(width(p.flags, wide))))
		lines[fmt.Sprint("payload-", p.number)] = append([]byte{}, p.payload...)
		lines[fmt.Sprint("client-", p.number)] = c.sealAs(p.number, p.flags, p.payload)
		lines[fmt.Sprint("server-", p.number)] = join(header, aead(c.toClient).Seal(nil, nonce(p.number), p.payload, header))
	}
	return lines
}

func TestGoldenFileFollowsFromTheStandard(t *testing.T) { require.Equal(t, converse(t), golden(t)) }

// playGolden sends one side's data packets to a real endpoint, and checks what its game sees.
func playGolden(t *testing.T, side string, e *reliable.Endpoint, write func([]byte)) {
	lines := golden(t)
	var got []string
	for _, p := range goldenPackets {
		write(lines[fmt.Sprint(side, "-", p.number)])
		for _, ev := range poll(e, reliable.Connected, reliable.Message, reliable.Closed) {
			switch ev.Kind {
			case reliable.Connected: // something for the credit frame to release
				require.NoError(t, ev.Conn.Send(ordered, make([]byte, 300)))
				ev.Conn.Flush()
			case reliable.Closed:
				var closed *reliable.CloseError
				require.ErrorAs(t, ev.Err, &closed)
				got = append(got, fmt.Sprint(closed.Code, " ", closed.Reason))
			default:
				got = append(got, fmt.Sprint(ev.Channel, " ", string(ev.Data)))
			}
		}
	}
	require.Equal(t, []string{
		"3 hi", "4 yo", "0 a", "2 ", "1 b", "0 " + string(pattern(0, 466)), "3 " + string(pattern(0, 465)), "0 c", "300 bye",
	}, got)
}

// goldenServer returns a real server's answer to the golden init.
func goldenServer(t *testing.T, options ...func(*reliable.Config)) (*client, []byte) {
	lines := golden(t)
	w := newWorld(t, append(options, goldenConfig)...)
	w.srv = must(reliable.NewServer(riggedSocket{w.socket(), 7}, w.cfg))
	c := w.client()
	require.Equal(t, lines["reset"], c.ask(lines["client-1"]))

	reply := c.ask(lines["hello"])
	require.Len(t, reply, 86)
	copy(lines["init"][4:24], reply[33:53]) // the cookie is opaque, and zero in the file
	clear(reply[33:53])
	require.Equal(t, lines["reply"], reply)
	return c, c.ask(lines["init"])
}

func TestServerHoldsTheGoldenConversation(t *testing.T) {
	c, response := goldenServer(t)
	require.Equal(t, golden(t)["response"], response)
	playGolden(t, "client", c.srv, c.write)

	_, refusal := goldenServer(t, func(cfg *reliable.Config) {
		cfg.Admit = func(reliable.Request) error { return &reliable.CloseError{Code: 300, Reason: "no"} }
	})
	require.Equal(t, golden(t)["refusal"], refusal)
}

// goldenClient returns a real client that has been given the named answer to its init.
func goldenClient(t *testing.T, answer string) *server {
	lines := golden(t)
	w := newWorld(t, goldenConfig)
	s := &server{world: w, sock: w.socket(), cli: must(reliable.NewClient(riggedSocket{w.socket(), 2}, w.cfg))}
	s.conn = must(s.cli.Connect(s.sock.LocalAddr().String(),
		reliable.ConnectOptions{ServerKey: reliable.PublicKey(serverPublic), Token: lines["token"]}))
	require.Equal(t, lines["hello"], s.next())
	s.write(lines["reply"])
	require.Equal(t, lines["init"], s.next())
	s.write(lines[answer])
	return s
}

func TestClientHoldsTheGoldenConversation(t *testing.T) {
	closed := func(s *server) error {
		events := poll(s.cli, reliable.Closed)
		require.Len(t, events, 1)
		return events[0].Err
	}
	s := goldenClient(t, "response")
	require.Equal(t, golden(t)["client-1"], s.next())
	playGolden(t, "server", s.cli, s.write)

	require.Equal(t, &reliable.CloseError{Code: 300, Reason: "no", Remote: true}, closed(goldenClient(t, "refusal")))

	s = goldenClient(t, "response")
	insist := func(reset []byte) {
		for range 3 {
			s.Advance(300 * time.Millisecond)
			s.write(reset)
		}
	}
	insist(join([]byte{0x83}, make([]byte, 16)))
	insist(join(golden(t)["reset"], []byte{0}))
	require.Empty(t, poll(s.cli, reliable.Closed))
	insist(golden(t)["reset"])
	require.ErrorIs(t, closed(s), reliable.ErrReset)
}

func TestBackendIssuesTheGoldenToken(t *testing.T) {
	signer := reliable.TokenSigner(signerSeed)
	token, err := signer.Issue(reliable.Token{
		User: "ada", Data: []byte("red team"), Server: reliable.PrivateKey(serverSecret).Public(),
		Expires: time.Date(2000, 1, 1, 0, 1, 0, 0, time.UTC),
	})
	require.NoError(t, err)
	assert.Equal(t, golden(t)["token"], token)
	assert.Equal(t, reliable.TokenKey(signerPublic), signer.Public())
}

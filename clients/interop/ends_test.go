package interop

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func (r *rig) token(signer reliable.TokenSigner, user string, server reliable.PublicKey, life time.Duration) []byte {
	token, err := signer.Issue(reliable.Token{User: user, Server: server, Expires: time.Now().Add(life)})
	require.NoError(r, err)
	return token
}

// socket opens a UDP socket on loopback.
func (r *rig) socket() net.PacketConn {
	pc, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(r, err)
	r.Cleanup(func() { _ = pc.Close() })
	return pc
}

func refusals(r *rig) {
	signer, key, other := reliable.GenerateTokenSigner(), reliable.GenerateKey(), reliable.GenerateKey().Public()
	guarded := r.relay(r.listen(reliable.Config{
		Protocol: "arena/3", Key: key, TokenKeys: []reliable.TokenKey{signer.Public()},
		Admit: func(req reliable.Request) error {
			if req.Token.User == "banned" {
				return &reliable.CloseError{Code: 403, Reason: "banned"}
			}
			return nil
		},
	}))
	draining := r.listen(reliable.Config{Protocol: "arena/3", Key: key})
	draining.Drain()
	full := r.listen(reliable.Config{Protocol: "arena/3", Key: key, MaxConns: 1})
	_, err := r.listen(reliable.Config{Protocol: "arena/3"}).Dial(r.Context(), full.LocalAddr().String(), reliable.ConnectOptions{ServerKey: key.Public()})
	require.NoError(r, err)
	require.Eventually(r, func() bool { return full.Stats().Conns == 1 }, patience, 5*time.Millisecond)

	var args, want []string
	try := func(name, outcome, address string, serverKey any, token []byte, protocol string) {
		args = append(args, fmt.Sprintf("try=%s,%s,%v,%x,%s", name, address, serverKey, token, protocol))
		want = append(want, name+": "+outcome)
	}
	good := func(user string) []byte { return r.token(signer, user, key.Public(), time.Hour) }
	withToken := func(name, outcome string, token []byte) { try(name, outcome, guarded, key.Public(), token, "arena/3") }
	withToken("good", "Connected", good("good"))
	withToken("missing", "TokenMissing 0", nil)
	withToken("forged", "TokenInvalid 0", r.token(reliable.GenerateTokenSigner(), "", key.Public(), time.Hour))
	withToken("expired", "TokenExpired 0", r.token(signer, "", key.Public(), -time.Hour))
	withToken("misdirected", "TokenServer 0", r.token(signer, "", other, time.Hour))
	withToken("banned", "Game 403", good("banned"))
	withToken("mode", "ChannelMismatch 0", good("mode"))
	withToken("large", "TooLarge 0", good("large"))
	withToken("channel", "NoChannel 0", good("channel"))
	try("insecure", "Connected", guarded, "", good("insecure"), "arena/3")
	try("key", "ServerKey 0", guarded, other, good("key"), "arena/3")
	try("schema", "Protocol 0", guarded, key.Public(), good("schema"), "arena/2")
	try("full", "ServerFull 0", r.relay(full), key.Public(), nil, "arena/3")
	try("draining", "Draining 0", r.relay(draining), key.Public(), nil, "arena/3")
	try("silent", "Timeout 0", r.socket().LocalAddr().String(), key.Public(), nil, "arena/3")
	require.Equal(r, want, lines(r.start("refusal", args...).wait()))
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' || c == '\r' })
}

// A mortalSocket lets a server die without a word, and leaves the socket open for its successor.
type mortalSocket struct {
	net.PacketConn
	dead atomic.Bool
}

func (s *mortalSocket) WriteTo(b []byte, to net.Addr) (int, error) {
	if s.dead.Load() {
		return len(b), nil
	}
	return s.PacketConn.WriteTo(b, to)
}

func (s *mortalSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(b)
	if s.dead.Load() {
		return 0, nil, net.ErrClosed
	}
	return n, from, err
}

func (*mortalSocket) Close() error { return nil }

// ends has a client for each way to end. Its first message names the way. Those
// whose last word is said only once go straight to a server, and the rest by the bad link.
func ends(r *rig) {
	signer, key := reliable.GenerateTokenSigner(), reliable.GenerateKey()
	cfg := reliable.Config{Key: key, TokenKeys: []reliable.TokenKey{signer.Public()}, Timeout: time.Minute}
	srv, leaving, mortal := r.listen(cfg), r.listen(cfg), &mortalSocket{PacketConn: r.socket()}
	crashing, err := reliable.NewServer(mortal, cfg)
	require.NoError(r, err)
	relay := r.relay(srv)

	var args, want []string
	try := func(name string, address any, outcome string) {
		args = append(args, fmt.Sprintf("try=%s,%v,%v,%x", name, address, key.Public(), r.token(signer, name, key.Public(), time.Hour)))
		want = append(want, name+": "+outcome)
	}
	try("close", relay, "Game 4294967295 remote=False got=0 adi%C3%B3s")
	try("abort", relay, "Game 8 remote=False got=0 rage")
	try("kick", relay, "Game 9 remote=True got=20000 match%20over")
	try("replace", relay, "Replaced 0 remote=True got=0")
	try("dispose", srv.LocalAddr(), "Shutdown 0 remote=False got=0")
	try("shutdown", leaving.LocalAddr(), "Shutdown 0 remote=True got=0")
	try("crash", crashing.LocalAddr(), "Reset 0 remote=True got=0")
	c := r.start("ends", args...)

	seen, uploaded := map[string]error{}, 0
	tick := func() {
		for _, e := range []*reliable.Endpoint{srv, leaving, crashing} {
			for ev := range e.Poll() {
				switch name := ev.Conn.Token().User; {
				case ev.Kind == reliable.Closed && seen[name] == nil:
					seen[name] = ev.Err
				case ev.Kind != reliable.Message:
				case name == "close" && len(ev.Data) > len(name):
					uploaded = len(ev.Data) * r.number(ev.Data)
				case name == "kick":
					require.NoError(r, ev.Conn.Send(0, pattern(1, 20_000)))
					ev.Conn.Close(9, "match over")
				case name == "shutdown":
					require.NoError(r, leaving.Close())
				case name == "crash":
					mortal.dead.Store(true)
					successor, err := reliable.NewServer(mortal.PacketConn, cfg)
					require.NoError(r, err)
					r.Cleanup(func() { _ = errors.Join(successor.Close(), crashing.Close()) })
				}
			}
		}
	}
	c.until(nil, func() bool { tick(); return c.hasExited() })
	require.Equal(r, want, lines(c.wait()))
	c.until(nil, func() bool {
		tick()
		return seen["close"] != nil && seen["abort"] != nil && seen["kick"] != nil && seen["dispose"] != nil && seen["shutdown"] != nil
	})
	require.Equal(r, 20_000, uploaded)
	require.Equal(r, &reliable.CloseError{Code: 1<<32 - 1, Reason: "adiós", Remote: true}, seen["close"])
	require.Equal(r, &reliable.CloseError{Code: 8, Reason: "rage", Remote: true}, seen["abort"])
	require.Equal(r, &reliable.CloseError{Code: 9, Reason: "match over"}, seen["kick"])
	require.ErrorIs(r, seen["dispose"], reliable.ErrShutdown)
}

// returns has a client come back to a held seat, on a full server, by its ticket alone.
func returns(r *rig) {
	signer := reliable.GenerateTokenSigner()
	srv := r.listen(reliable.Config{TokenKeys: []reliable.TokenKey{signer.Public()}, MaxConns: 1, Timeout: time.Minute})
	c := r.start("returns", fmt.Sprint("address=", srv.LocalAddr()), fmt.Sprint("key=", srv.PublicKey()),
		fmt.Sprintf("token=%x", r.token(signer, "ann", srv.PublicKey(), time.Hour)))
	var conns []*reliable.Conn
	c.until(nil, func() bool {
		exited := c.hasExited()
		for ev := range srv.Poll() {
			if ev.Kind == reliable.Connected {
				conns = append(conns, ev.Conn)
				if ev.Conn.Hold() {
					_ = ev.Conn.Send(0, []byte("held")) // the second may have closed already
				}
			}
		}
		return exited
	})
	c.wait()
	require.Len(r, conns, 2)
	require.True(r, conns[0].Seat() == conns[1].Seat())
	require.Equal(r, "ann", conns[1].Token().User)
	require.Equal(r, "first", string(conns[0].Data()))
	require.Equal(r, strings.Repeat("x", 32), string(conns[1].Data()))
}

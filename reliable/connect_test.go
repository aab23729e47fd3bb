package reliable_test

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func TestAConnectSurvivesDamageToAnyByteOfAnyHandshakePacket(t *testing.T) {
	long(t)
	t.Parallel()
	// Hello, reply, init, response, and the first data packet each way.
	for victim := range 6 {
		for offset, size := 0, 1; offset < size; offset++ {
			p := &pair{world: newWorld(t, uint64(offset))}
			p.srv, p.cli = p.server(reliable.Config{}), p.client(reliable.Config{}, rtt40)
			seen := 0
			p.Filter(func(pk netsim.Packet) bool {
				if seen++; seen == victim+1 {
					size = len(pk.Data)
					pk.Data[offset] ^= 1 << (offset % 8)
				}
				return true
			})
			opts := reliable.ConnectOptions{ServerKey: p.srv.PublicKey()}
			if offset%2 == 1 {
				opts = reliable.ConnectOptions{InsecureSkipVerify: true}
			}
			_, err := p.cli.Connect(p.srv.LocalAddr().String(), opts)
			require.NoError(t, err)
			p.Advance(15 * time.Second)
			for _, n := range []*node{p.cli, p.srv} {
				n.poll()
				require.Equal(t, []reliable.Kind{reliable.Connected}, kindsOf(n.events), "packet %d, byte %d: %v", victim, offset, n.events)
			}
		}
	}
}

func TestRepeatedHandshakePacketsMakeNoGhostAndEvictNobody(t *testing.T) {
	t.Parallel()
	p, admitted := &pair{world: newWorld(t, 1)}, 0
	p.srv = p.server(reliable.Config{MaxConns: 1, Admit: func(reliable.Request) error { admitted++; return nil }})
	p.cli = p.client(reliable.Config{}, netsim.Link{Delay: 20 * ms, Duplicate: 1})
	recording := p.record()
	p.up, _ = p.connect(p.cli, p.srv)
	p.up.Close(0, "")
	p.await(p.srv, reliable.Closed)
	p.await(p.cli, reliable.Closed)
	p.up, p.down = p.connect(p.cli, p.srv)
	p.Filter(nil)

	for _, wait := range []time.Duration{0, 4 * time.Second, 7 * time.Second, time.Minute} {
		p.Advance(wait)
		for _, pk := range *recording {
			p.inject(map[netip.AddrPort]*netsim.Socket{p.cli.addr(): p.cli.sock, p.srv.addr(): p.srv.sock}[pk.From], pk.To, pk.Data)
			p.Advance(ms)
		}
		p.converse()
		require.Empty(t, slices.Concat(p.cli.events, p.srv.events))
	}
	assert.Equal(t, 2, admitted)
	assert.Equal(t, 1, p.srv.Stats().Conns)
}

func TestAFullServerSaysSoThoughItsFirstRefusalIsLost(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{MaxConns: 1}, rtt40)
	var refusals [][]byte
	p.Filter(func(pk netsim.Packet) bool {
		if pk.Data[0] == typeResponse {
			refusals = append(refusals, slices.Clone(pk.Data))
		}
		return pk.Data[0] != typeResponse || len(refusals) > 1
	})
	late, start := p.client(reliable.Config{}, rtt40), p.Now()
	p.dial(late, p.srv)
	ev := p.await(late, reliable.Closed)
	assert.ErrorIs(t, ev.Err, reliable.ErrServerFull)
	assert.Equal(t, 40*ms+250*ms+40*ms, ev.At.Sub(start), "the hello's round trip, a retry, and a round trip")
	assert.Equal(t, refusals[0], refusals[1])

	p.up.Close(0, "")
	p.await(p.srv, reliable.Closed)
	assert.NoError(t, p.outcome(p.srv, reliable.Config{}, reliable.ConnectOptions{}), "the seat is free at once")
}

func TestARushOfClientsFillsExactlyTheSeats(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv := w.server(reliable.Config{MaxConns: 10, MaxHandshakes: 4})
	var clients []*node
	for range 30 {
		clients = append(clients, w.client(reliable.Config{}, rtt40))
		w.dial(clients[len(clients)-1], srv)
	}
	w.Every(10*ms, func() { require.LessOrEqual(t, srv.Stats().Handshakes, 4) })
	w.Advance(9 * time.Second)
	outcomes := map[error]int{}
	for _, cli := range clients {
		for ev := range cli.Poll() {
			outcomes[ev.Err]++
		}
	}
	assert.Equal(t, map[error]int{nil: 10, reliable.ErrServerFull: 20}, outcomes)
	assert.Len(t, eventsOf(srv.DefaultGroup()), 10)
	assert.Positive(t, srv.Stats().DroppedOverload)
}

func TestVisitorsCannotPileUpOnAServerThatDoesNotPoll(t *testing.T) {
	long(t)
	t.Parallel()
	w := newWorld(t, 1)
	srv, cli := w.server(reliable.Config{MaxConns: 2}), w.client(reliable.Config{}, netsim.Link{})
	visits := 0
	for ; visits < 1100; visits++ {
		conn := w.dial(cli, srv)
		w.Advance(ms)
		conn.Abort(0, "")
		w.Advance(ms)
		if errors.Is(w.await(cli, reliable.Closed).Err, reliable.ErrServerFull) {
			break
		}
	}
	assert.Equal(t, 2+1024, visits)
	assert.Len(t, srv.take(reliable.Closed), visits)
	assert.NoError(t, w.outcome(srv, reliable.Config{}, reliable.ConnectOptions{}))
}

func TestAFailedConnectEndsWithOneClosedThatNamesTheCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv := w.server(reliable.Config{})
	none := reliable.ConnectOptions{}
	assert.ErrorIs(t, w.outcome(srv, reliable.Config{Protocol: "other"}, none), reliable.ErrProtocol)
	err := w.outcome(srv, channels(reliable.ReliableOrdered, reliable.ReliableLatest), none)
	assert.ErrorIs(t, err, reliable.ErrChannelMismatch)
	assert.ErrorContains(t, err, "channel 1 is Unreliable on the server and ReliableLatest on the client")
	start := w.Now()
	assert.ErrorIs(t, w.outcome(srv, reliable.Config{}, reliable.ConnectOptions{ServerKey: reliable.PublicKey{9}}), reliable.ErrServerKey)
	assert.Less(t, w.Now().Sub(start), 2*time.Second)

	w.Filter(func(pk netsim.Packet) bool {
		if pk.Data[0] == typeReply {
			pk.Data[1+32+20] = 99
		}
		return true
	})
	assert.ErrorIs(t, w.outcome(srv, reliable.Config{}, none), reliable.ErrVersion)
	w.Filter(nil)

	deaf := w.client(reliable.Config{}, rtt40)
	start = w.Now()
	assert.ErrorIs(t, w.outcome(deaf, reliable.Config{Timeout: 3 * time.Second}, reliable.ConnectOptions{InsecureSkipVerify: true}), reliable.ErrTimeout)
	assert.Equal(t, 3100*ms, w.Now().Sub(start))
	assert.Zero(t, deaf.Stats().PacketsSent, "a client accepts nobody")
	assert.Empty(t, eventsOf(srv.DefaultGroup()))
	assert.EqualValues(t, 2, srv.Stats().Refused)
}

func TestConnectRefusesBadArgumentsAtOnce(t *testing.T) {
	t.Parallel()
	cli := newWorld(t, 1).client(reliable.Config{MaxDatagram: 512}, rtt40)
	trusting := reliable.ConnectOptions{InsecureSkipVerify: true}
	for _, address := range []string{"", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:x", "game.invalid:1"} {
		_, err := cli.Connect(address, trusting)
		assert.Error(t, err, address)
	}
	_, err := cli.Connect("127.0.0.1:1", reliable.ConnectOptions{})
	assert.ErrorContains(t, err, "InsecureSkipVerify")
	_, err = cli.Connect("127.0.0.1:1", reliable.ConnectOptions{InsecureSkipVerify: true, Token: make([]byte, 500)})
	assert.ErrorContains(t, err, "MaxDatagram")
	_, err = cli.Dial(t.Context(), "127.0.0.1:1", trusting)
	assert.ErrorIs(t, err, reliable.ErrVirtual)
	assert.ErrorIs(t, cli.Shutdown(t.Context()), reliable.ErrVirtual)
	require.NoError(t, cli.Close())
	_, err = cli.Connect("127.0.0.1:1", trusting)
	assert.ErrorIs(t, err, reliable.ErrEndpointClosed)
	assert.Empty(t, eventsOf(cli.DefaultGroup()))
}

func TestMessagesSentBeforeConnectedWaitOrFailTheConnectByName(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		channel, size int
		want          error
	}{{0, 100, nil}, {0, 101, reliable.ErrTooLarge}, {1, 4, reliable.ErrChannel}} {
		w := newWorld(t, 1)
		srv := w.server(oneChannel(reliable.Channel{Mode: reliable.ReliableOrdered, MaxInbound: 100}))
		cli := w.client(reliable.Config{}, rtt40)
		up := w.dial(cli, srv)
		require.NoError(t, up.SendTracked(c.channel, numbered(1, c.size), 1))
		if c.want == nil {
			up.Close(0, "")
		}
		w.Advance(20 * time.Second)
		ours, theirs := eventsOf(cli.DefaultGroup()), eventsOf(srv.DefaultGroup())
		if c.want == nil {
			assert.Equal(t, []reliable.Kind{reliable.Connected, reliable.Delivered, reliable.Closed}, kindsOf(ours))
			assert.Equal(t, []reliable.Kind{reliable.Connected, reliable.Message, reliable.Closed}, kindsOf(theirs))
			continue
		}
		require.Equal(t, []reliable.Kind{reliable.Lost, reliable.Closed}, kindsOf(ours))
		assert.ErrorIs(t, ours[1].Err, c.want)
		assert.Empty(t, theirs)
	}
}

func TestOldAndNewBuildsShareAServerDuringARollingDeploy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	srv := w.server(reliable.Config{Protocol: "arena/3", AlsoAccept: []string{"arena/2", "arena/4"}})
	for protocol, cfg := range map[string]reliable.Config{
		"arena/2": oneChannel(reliable.Channel{Mode: reliable.ReliableOrdered, Urgent: true, MaxMessage: 100}),
		"arena/3": {},
		"arena/4": channels(reliable.ReliableOrdered, reliable.Unreliable, reliable.ReliableLatest),
	} {
		cfg.Protocol = protocol
		p := &pair{world: w, srv: srv, cli: w.client(cfg, rtt40)}
		p.up, p.down = w.connect(p.cli, srv)
		assert.Equal(t, protocol, p.down.Protocol())
		assert.Equal(t, protocol, p.up.Protocol())
		assert.Equal(t, protocol != "arena/2", p.down.Send(1, nil) == nil)
		assert.ErrorIs(t, p.up.Send(2, nil), reliable.ErrChannel)
		p.Advance(time.Second)
		p.cli.take(reliable.Message)
		p.converse()
	}
}

func TestAdmitRefusesWithACodeAndKeepsOtherErrorsToItself(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	var verdict error
	var request reliable.Request
	cfg := reliable.Config{Protocol: "arena", Admit: func(r reliable.Request) error { request = r; return verdict }}
	srv := w.server(cfg)
	cli, err := w.attempt(srv, cfg, reliable.ConnectOptions{})
	require.NoError(t, err)
	assert.Equal(t, reliable.Request{Addr: cli.addr(), Peer: cli.LocalAddr(), Protocol: "arena"}, request)

	verdict = fmt.Errorf("checking: %w", &reliable.CloseError{Code: 403, Reason: "banned"})
	assert.Equal(t, &reliable.CloseError{Code: 403, Reason: "banned", Remote: true}, w.outcome(srv, cfg, reliable.ConnectOptions{}))
	for _, verdict = range []error{errors.New("database password rejected"), (*reliable.CloseError)(nil)} {
		assert.Equal(t, &reliable.CloseError{Reason: "refused", Remote: true}, w.outcome(srv, cfg, reliable.ConnectOptions{}))
	}
	assert.Len(t, eventsOf(srv.DefaultGroup()), 1)
}

func TestServersConnectToEachOtherMoreThanOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	a, b := w.server(reliable.Config{}), w.server(reliable.Config{})
	pairs := []*pair{{world: w, cli: a, srv: b}, {world: w, cli: b, srv: a}, {world: w, cli: a, srv: b}}
	for _, p := range pairs {
		p.up, p.down = w.connect(p.cli, p.srv)
	}
	for i, p := range pairs {
		p.converse()
		p.down.SetUserData(i)
		assert.Equal(t, i, p.down.UserData())
		assert.Equal(t, p.srv.addr(), p.up.RemoteAddr())
	}
	assert.Equal(t, w.Now(), a.Now())
}

func TestARestartedServerResetsItsClientsWithinASecond(t *testing.T) {
	t.Parallel()
	cfg := reliable.Config{Key: reliable.PrivateKey{1}}
	p := &pair{world: newWorld(t, 1)}
	p.srv, p.cli = p.server(cfg), p.client(cfg, rtt40)
	packets := p.record()
	p.up, p.down = p.connect(p.cli, p.srv)
	p.converse()
	before := len(*packets)

	p.restart(p.srv, reliable.NewServer, cfg)
	sentAt := p.Now()
	p.say(p.up, 1, nil)
	ev := p.await(p.cli, reliable.Closed)
	assert.ErrorIs(t, ev.Err, reliable.ErrReset)
	assert.LessOrEqual(t, ev.At.Sub(sentAt), time.Second)
	p.up, p.down = p.connect(p.cli, p.srv)
	p.converse()

	// The same talk under the same key and nonces would end in the same bytes.
	for _, old := range (*packets)[:before] {
		for _, pk := range (*packets)[before:] {
			if isData(old) && isData(pk) {
				require.NotEqual(t, old.Data[len(old.Data)-16:], pk.Data[len(pk.Data)-16:])
			}
		}
	}
}

func TestARestartedClientReplacesItsOldConnection(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, reliable.Config{MaxConns: 1}, rtt40)
	old := p.down
	p.restart(p.cli, reliable.NewClient, reliable.Config{})
	p.up, p.down = p.connect(p.cli, p.srv)
	ev := p.await(p.srv, reliable.Closed)
	assert.Same(t, old, ev.Conn)
	assert.ErrorIs(t, ev.Err, reliable.ErrReplaced)
	p.converse()
}

func TestAConnectSucceedsOnLinksThatOutlastItsRetries(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		link := wretched
		if seed%2 == 1 {
			link = netsim.Link{Delay: time.Duration(seed) * 15 * ms, Jitter: 50 * ms}
		}
		p := newPair(t, seed, reliable.Config{}, link)
		p.converse()
		require.Empty(t, slices.Concat(p.cli.events, p.srv.events))
	}
}

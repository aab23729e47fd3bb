package reliable_test

import (
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

func TestABadConfigIsRefusedByNameAndLeavesTheSocketOpen(t *testing.T) {
	const ordered = reliable.ReliableOrdered
	sock := newWorld(t, 1).socket()
	for want, cfg := range map[string]reliable.Config{
		"channel 1: Mode(0) is not a mode": channels(ordered, 0),
		"channel 0: Mode(6) is not a mode": channels(6),
		"Channels is 33":                   channels(slices.Repeat([]reliable.Mode{ordered}, 33)...),
		"Timeout is 10ns":                  {Timeout: 10},
		"Timeout is -1s":                   {Timeout: -time.Second},
		"AckDelay is 1s":                   {AckDelay: time.Second},
		"MaxDatagram is 511":               {MaxDatagram: 511},
		"MaxDatagram is 1453":              {MaxDatagram: 1453},
		"MaxConns is -1":                   {MaxConns: -1},
		"MaxBulkRate is -1":                {MaxBulkRate: -1},
		"MaxConnBulkRate is 999":           {MaxConnBulkRate: 999},
		"MaxHandshakes is -1":              {MaxHandshakes: -1},
		"is 65, and must be at most 64":    {Protocol: strings.Repeat("p", 65)},
		"is 66, and must be at most 64":    {AlsoAccept: []string{strings.Repeat("p", 66)}},
		"TokenKeys[1] is zero":             {TokenKeys: []reliable.TokenKey{{1}, {}}},
		"both Urgent and Bulk":             oneChannel(reliable.Channel{Mode: ordered, Urgent: true, Bulk: true}),
		"Lifetime is for unreliable":       oneChannel(reliable.Channel{Mode: ordered, Lifetime: time.Second}),
		"Lifetime is -1s":                  oneChannel(reliable.Channel{Mode: reliable.Unreliable, Lifetime: -time.Second}),
		"Window of 99 cannot hold":         oneChannel(reliable.Channel{Mode: ordered, MaxMessage: 100, Window: 99}),
		"MaxMessage is -1":                 oneChannel(reliable.Channel{Mode: ordered, MaxMessage: -1}),
		"MaxMessage is 1073741825":         oneChannel(reliable.Channel{Mode: ordered, MaxMessage: 1<<30 + 1}),
		"MaxInbound is -1":                 oneChannel(reliable.Channel{Mode: ordered, MaxInbound: -1}),
		"WindowMessages is 65537":          oneChannel(reliable.Channel{Mode: ordered, WindowMessages: 1<<16 + 1}),
		"SendQueue is -1":                  oneChannel(reliable.Channel{Mode: ordered, SendQueue: -1}),
	} {
		_, err := reliable.NewServer(sock, cfg)
		assert.ErrorContains(t, err, want)
	}
	assert.NoError(t, sock.Err())
}

func TestAnEndpointKeepsItsOwnCopyOfTheConfig(t *testing.T) {
	w, cfg := newWorld(t, 1), channels(reliable.ReliableOrdered)
	cfg.AlsoAccept = []string{"old"}
	srv := w.server(cfg)
	cfg.AlsoAccept[0], cfg.Channels[0].Mode = "new", reliable.Unreliable
	assert.NoError(t, w.outcome(srv, reliable.Config{Protocol: "old"}, reliable.ConnectOptions{}))
}

func TestAnUnusableSocketIsRefused(t *testing.T) {
	taken := openUDP(t, "udp4", "127.0.0.1:0")
	connected, err := net.DialUDP("udp4", nil, taken.LocalAddr().(*net.UDPAddr))
	require.NoError(t, err)
	defer connected.Close()
	for _, pc := range []net.PacketConn{nil, (*net.UDPConn)(nil), connected} {
		_, err := reliable.NewClient(pc, reliable.Config{})
		assert.ErrorContains(t, err, "the socket is")
	}
	_, err = reliable.Listen(taken.LocalAddr().String(), reliable.Config{})
	assert.ErrorAs(t, err, new(*net.OpError))
}

func TestKindsAndModesHaveNamesAndZeroIsNeither(t *testing.T) {
	assert.Equal(t,
		[]string{"Kind(0)", "Connected", "Joined", "Mode(0)", "UnreliableSequenced"},
		[]string{reliable.Kind(0).String(), reliable.Connected.String(), reliable.Joined.String(), reliable.Mode(0).String(), reliable.UnreliableSequenced.String()})
}

package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A virtualPair is a connection on a virtual network, so its figures hold
// both sides' work and the simulator's, but no system call.
type virtualPair struct {
	network        *netsim.Network
	server, client *reliable.Endpoint
	conn           *reliable.Conn
}

func newVirtualPair(b *testing.B, mode reliable.Mode, link netsim.Link) *virtualPair {
	cfg := reliable.Config{Channels: []reliable.Channel{{Mode: mode}}}
	p := &virtualPair{network: netsim.New(1)}
	near, err := p.network.Listen("10.0.0.2:0")
	require.NoError(b, err)
	require.NoError(b, near.SetLinks(link, link))
	far, err := p.network.Listen("10.0.0.1:4000")
	require.NoError(b, err)
	p.server, err = reliable.NewServer(far, cfg)
	require.NoError(b, err)
	p.client, err = reliable.NewClient(near, cfg)
	require.NoError(b, err)
	p.conn, err = p.client.Connect("10.0.0.1:4000", reliable.ConnectOptions{ServerKey: p.server.PublicKey()})
	require.NoError(b, err)
	require.True(b, p.network.AdvanceUntil(time.Minute, func() bool { return p.server.Stats().Conns == 1 }))
	return p
}

// run sends a batch of messages each tick, which is one operation.
func (p *virtualPair) run(b *testing.B, tick time.Duration, batch, size int, item string) {
	message := make([]byte, size)
	step := func() int {
		for range batch {
			if err := p.conn.Send(0, message); err != nil {
				b.Fatal(err)
			}
		}
		p.client.Flush()
		p.network.Advance(tick)
		return countMessages(p.server.DefaultGroup())
	}
	const warmUp = 500
	received := 0
	for range warmUp {
		received += step()
	}
	for b.Loop() {
		received += step()
	}
	reportBatch(b, batch, item, batch*size)
	p.network.Advance(10 * time.Second)
	require.Equal(b, (warmUp+b.N)*batch, received+countMessages(p.server.DefaultGroup()))
}

func countMessages(g *reliable.Group) (n int) {
	for ev := range g.Poll() {
		if ev.Kind == reliable.Message {
			n++
		}
	}
	return n
}

// BenchmarkPacket builds, seals, opens and parses a packet of one message.
func BenchmarkPacket(b *testing.B) {
	for _, mode := range []reliable.Mode{reliable.Unreliable, reliable.ReliableOrdered} {
		for _, size := range []int{32, 200, 1100} {
			b.Run(fmt.Sprintf("%v/%dB", mode, size), func(b *testing.B) {
				newVirtualPair(b, mode, netsim.Link{}).run(b, 10*time.Millisecond, 1, size, "packet")
			})
		}
	}
}

// BenchmarkNetsim sends messages at 60 Hz over a round trip of 100 ms.
func BenchmarkNetsim(b *testing.B) {
	for _, c := range []struct {
		mode        reliable.Mode
		loss        float64
		batch, size int
	}{
		{reliable.Unreliable, 0, 16, 32},
		{reliable.ReliableOrdered, 0, 16, 32},
		{reliable.ReliableOrdered, 0.05, 16, 32},
		{reliable.ReliableUnordered, 0.05, 16, 32},
		{reliable.ReliableOrdered, 0, 1, 16 << 10},
	} {
		b.Run(fmt.Sprintf("%v/%dx%dB/loss=%v", c.mode, c.batch, c.size, c.loss), func(b *testing.B) {
			link := netsim.Link{Delay: 50 * time.Millisecond, Loss: c.loss}
			newVirtualPair(b, c.mode, link).run(b, time.Second/60, c.batch, c.size, "message")
		})
	}
}

//go:build !race

// Under the race detector, a sync.Pool drops items on purpose.

package reliable_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// assertRarelyAllocates allows for the odd queue that still grows, or thread that starts.
func assertRarelyAllocates(t *testing.T, tick func()) {
	const ticks = 2000
	total := testing.AllocsPerRun(1, func() {
		for range ticks {
			tick()
		}
	})
	assert.Less(t, total, ticks/50.0, "allocations in %d ticks", ticks)
}

func TestASimulatedTickAllocatesNothing(t *testing.T) {
	cfg := channels(allModes...)
	cfg.Channels[0].Urgent, cfg.Channels[1].Bulk = true, true
	p := newPair(t, 1, cfg, netsim.Link{Delay: 20 * ms, Jitter: 2 * ms, Loss: 0.05, Duplicate: 0.01})
	room, data, hello, received := p.srv.DefaultGroup(), make([]byte, 2000), helloFrom(1), 0
	server, client, response := p.srv.addr(), p.cli.addr(), append([]byte{typeResponse}, hello...)
	assertRarelyAllocates(t, func() {
		for channel := range allModes {
			if p.up.SendTracked(channel, data[:100], 1) != nil || room.Broadcast(channel, data) != nil {
				t.Fatal("refused")
			}
		}
		p.inject(p.cli.sock, server, hello) // and the client gets a reply that it never asked for
		p.inject(p.srv.sock, client, response)
		p.cli.Flush()
		room.Flush()
		p.Advance(33 * ms)
		for range p.cli.Poll() {
			received++
		}
		for range room.Poll() {
			received += min(p.down.Budget(), p.down.Stats().Unread, 1)
		}
	})
	assert.Greater(t, received, 4000*10)
}

func TestSharingAFullUplinkAllocatesNothing(t *testing.T) {
	b := newBottleneck(t, 1, uplink(10, 50*ms))
	var clients []*node
	var conns []*reliable.Conn
	for range 20 {
		cli := b.client(downloadConfig(), netsim.Link{Delay: 20 * ms})
		_, down := b.connect(cli, b.srv)
		clients = append(clients, cli)
		conns = append(conns, down)
	}
	chunk := make([]byte, 1000)
	assertRarelyAllocates(t, func() {
		for i, conn := range conns {
			for conn.Stats().Queued < 32<<10 && conn.Send(bulkChannel, chunk) == nil {
				continue
			}
			for range clients[i].Poll() {
				continue
			}
		}
		b.srv.Flush()
		b.Advance(10 * ms)
	})
	assert.Positive(t, b.srv.Stats().BulkLimit)
}

func TestATickOnRealSocketsAllocatesNothing(t *testing.T) {
	for _, name := range []string{"listen", "adopted"} {
		t.Run(name, func(t *testing.T) {
			srv, cli := socketPaths[name](t, "127.0.0.1:0"), socketPaths[name](t, "127.0.0.1:0")
			up, down := join(t, cli, srv, srv.LocalAddr().String())
			data, limit := make([]byte, 3000), time.NewTimer(hangLimit)
			pass := func(from *reliable.Endpoint, c *reliable.Conn, to *reliable.Endpoint, size int) {
				if err := c.Send(0, data[:size]); err != nil {
					t.Fatal(err)
				}
				limit.Reset(hangLimit)
				for from.Flush(); ; {
					for range to.Poll() {
						return
					}
					select {
					case <-to.Ready():
					case <-limit.C:
						t.Fatal("no message")
					}
				}
			}
			assertRarelyAllocates(t, func() {
				pass(cli, up, srv, 30)
				pass(srv, down, cli, 3000)
			})
		})
	}
}

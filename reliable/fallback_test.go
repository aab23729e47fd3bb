package reliable_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// fallbackTime is how soon a client must be playing over WebSocket.
const fallbackTime = 2 * time.Second

var outages = map[string]func(netsim.Packet, bool) bool{"both ways": dropAll, "up": dropUp, "down": dropDown}

func forEachOutage(t *testing.T, f func(t *testing.T, g *webGame, drop func(netsim.Packet, bool) bool)) {
	for name, drop := range outages {
		for seed, rtt := range []time.Duration{2 * ms, 40 * ms, 100 * ms} {
			t.Run(fmt.Sprint(name, " ", rtt), func(t *testing.T) { f(t, newWebGame(t, uint64(seed), rtt, 0), drop) })
		}
	}
}

// onTheWeb returns a game at 100 ms whose UDP has been dropped from the start.
func onTheWeb(t *testing.T) *webGame {
	g := newWebGame(t, 1, 100*ms, 0)
	g.drop = dropAll
	g.join()
	g.play(time.Second)
	return g
}

func TestAClientWhoseUDPIsDroppedPlaysOverWebSocket(t *testing.T) {
	forEachOutage(t, func(t *testing.T, g *webGame, drop func(netsim.Packet, bool) bool) {
		g.drop = drop
		took := g.join()
		t.Log("playing after", took)
		assert.Less(t, took, fallbackTime)
		g.play(time.Second)
		assert.LessOrEqual(t, g.play(30*time.Second), gameTick, "probes must not disturb play")
		assert.True(t, g.onWeb)
		assert.Zero(t, g.moves)
		assert.Len(t, g.lines, 1)
		g.settle()
	})
}

func TestAConnectionLeavesUDPThatDiesAndReturnsWhenItWorks(t *testing.T) {
	forEachOutage(t, func(t *testing.T, g *webGame, drop func(netsim.Packet, bool) bool) {
		g.join()
		for round := range 3 {
			g.play(35*time.Second + time.Duration(round)*130*ms)
			assert.Zero(t, g.openLines())
			g.drop = drop
			gap := g.play(20 * time.Second)
			t.Log("no state for", gap)
			assert.Less(t, gap, fallbackTime)
			assert.False(t, g.serverOnUDP())

			g.drop = nil
			assert.LessOrEqual(t, g.play(5*time.Second), g.rtt+2*gameTick, "the return must not disturb play")
			assert.True(t, g.serverOnUDP())
		}
		assert.Equal(t, 6, g.moves)
		assert.Len(t, g.lines, 3)
		g.settle()
	})
}

func TestADeadPathIsNoticedWhateverTheTrafficAndTheTimeout(t *testing.T) {
	for _, silent := range [][2]bool{{false, false}, {true, false}, {false, true}} {
		for name, drop := range outages {
			t.Run(fmt.Sprint(silent, name), func(t *testing.T) {
				g := newWebGame(t, 1, 100*ms, 0)
				g.join()
				require.NoError(t, g.up.SetTimeout(time.Minute))
				g.silent, g.ordered = silent, false // so no message asks for an ack
				g.play(3 * time.Second)
				g.drop = drop
				assert.Less(t, g.until(func() bool { return !g.serverOnUDP() }), fallbackTime)
			})
		}
	}
}

func TestAnIdleConnectionFallsBackBeforeItTimesOutAndCostsNoMore(t *testing.T) {
	g := newWebGame(t, 1, 100*ms, 0)
	g.join()
	g.settle()
	g.play(5 * time.Second)
	before := g.up.Stats().PacketsSent
	g.play(40 * time.Second)
	assert.LessOrEqual(t, g.up.Stats().PacketsSent-before, uint64(11), "one keep-alive in 4 s")
	g.drop = dropAll
	g.play(time.Minute)
	assert.False(t, g.serverOnUDP())
	assert.Len(t, g.lines, 1)
}

func TestAClientWhoseUDPWorksOpensNoSocket(t *testing.T) {
	for seed := range uint64(12) {
		g := newWebGame(t, seed, []time.Duration{10 * ms, 100 * ms, 300 * ms}[seed%3], 0.05)
		g.join()
		g.play(20 * time.Second)
		g.cli.sock.Outage(300 * ms)
		g.play(2 * time.Second)
		g.cli.sock.Freeze(3 * time.Second)
		g.Advance(3 * time.Second)
		g.settle()
		g.Advance(5 * time.Minute)
		require.NoError(t, g.up.Err())
		assert.Empty(t, g.lines, "seed %d", seed)
	}
}

func TestAnAnswerCallsOffASocketThatIsOpening(t *testing.T) {
	g := newWebGame(t, 1, 100*ms, 0)
	g.hang = true
	g.join()
	g.cli.sock.Outage(1500 * ms)
	g.play(2500 * ms)
	assert.Len(t, g.lines, 1)
	assert.Zero(t, g.openLines())
	assert.Zero(t, g.moves)
	g.settle()
}

func TestAPathThatPassesOnlyHellosIsTriedLessAndLess(t *testing.T) {
	g := newWebGame(t, 1, 100*ms, 0)
	g.drop = func(p netsim.Packet, up bool) bool { return up && p.Data[0] != wire.TypeHello }
	assert.Less(t, g.join(), 3*time.Second)
	assert.Less(t, g.play(5*time.Minute), fallbackTime)
	assert.LessOrEqual(t, g.moves, 2*8, "after waits of 2, 4, 8, 16, 32, 64, 64 and 64 s")
	assert.Len(t, g.lines, 1, "the socket is kept while UDP is on trial")
	g.settle()
}

func TestAClientStaysOnItsSocketWhileUDPLosesMostDatagrams(t *testing.T) {
	for seed := range uint64(4) {
		g := onTheWeb(t)
		g.drop = nil
		link := netsim.Link{Delay: 50 * ms, Loss: 0.6 + float64(seed)/10}
		require.NoError(t, g.cli.sock.SetLinks(link, link))
		g.play(time.Minute)
		assert.Zero(t, g.moves)
	}
}

func TestASocketThatClosesOrFallsSilentIsReplaced(t *testing.T) {
	for _, address := range []string{"with UDP", "alone"} {
		t.Run(address, func(t *testing.T) {
			g := newWebGame(t, 1, 100*ms, 0)
			g.drop = dropAll
			if address == "alone" {
				g.drop = func(netsim.Packet, bool) bool { t.Error("UDP was used"); return true }
				g.dialTo("")
			}
			g.join()
			for range 5 {
				g.line().cut()
				assert.Less(t, g.play(3*time.Second), time.Second)
			}
			g.line().stall(2 * time.Second)
			g.play(5 * time.Second)
			assert.Len(t, g.lines, 6, "TCP may mend a stall")
			g.line().stall(time.Hour)
			g.play(7 * time.Second)
			assert.Len(t, g.lines, 7)
			assert.Equal(t, 1, g.openLines())
			g.settle()

			g.up.Close(0, "")
			g.await(g.srv, reliable.Closed)
			g.Advance(time.Second)
			assert.Zero(t, g.openLines())
		})
	}
}

func TestASocketThatClosesDuringTheHandshakeIsReplaced(t *testing.T) {
	for cutAt := 1050 * ms; cutAt < 1400*ms; cutAt += 25 * ms {
		g := newWebGame(t, 1, 100*ms, 0)
		g.drop = dropAll
		g.dialTo(g.srv.LocalAddr().String())
		g.Advance(cutAt)
		g.line().cut()
		assert.Less(t, g.join(), time.Second, cutAt)
		g.settle()
	}
}

func TestAClientWhoseSocketClosesTakesUDPIfThatWorks(t *testing.T) {
	g := onTheWeb(t)
	g.drop, g.refuse = nil, errSocketClosed
	g.line().cut()
	assert.Less(t, g.play(3*time.Second), 500*ms)
	assert.True(t, g.serverOnUDP())
	g.settle()
}

func TestWhenNeitherCarrierWorksTheErrorNamesBoth(t *testing.T) {
	refusal := errors.New("the proxy said no")
	for _, midGame := range []bool{false, true} {
		for _, hang := range []bool{false, true} {
			g := newWebGame(t, 1, 100*ms, 0)
			if midGame {
				g.join()
			} else {
				g.dialTo(g.srv.LocalAddr().String())
			}
			g.drop, g.refuse, g.hang = dropAll, refusal, hang
			err := g.await(g.cli, reliable.Closed).Err
			require.ErrorIs(t, err, reliable.ErrTimeout)
			require.ErrorContains(t, err, "over UDP: no answer; over WebSocket to https://game.test/gamewire: ")
			if hang {
				require.ErrorContains(t, err, "did not open within 5s")
			} else {
				require.ErrorIs(t, err, refusal)
			}
			assert.Equal(t, err.Error(), g.up.Err().Error())
			g.Advance(time.Minute)
			assert.LessOrEqual(t, len(g.lines), 9, "after pauses of 0.1, 0.2, 0.4, 0.8, 1.6, 2, 2 and 2 s")
			assert.Zero(t, g.openLines())
			assert.Zero(t, g.cli.Remembered())
		}
	}
}

func TestACarrierThatLeadsToAnotherServerEndsNothing(t *testing.T) {
	t.Run("the socket", func(t *testing.T) {
		g := newWebGame(t, 1, 40*ms, 0)
		g.webServer = g.server(webGameConfig())
		g.join()
		g.cli.sock.Outage(6 * time.Second)
		g.play(8 * time.Second)
		assert.False(t, g.onWeb)
		g.settle()
	})
	t.Run("UDP", func(t *testing.T) {
		g := newWebGame(t, 1, 40*ms, 0)
		g.drop = dropAll
		g.dialTo(g.server(webGameConfig()).LocalAddr().String())
		g.join()
		g.settle()
		g.drop = nil
		g.play(time.Minute)
		assert.Positive(t, g.moves)
		assert.True(t, g.onWeb)
	})
}

func TestADownloadAndAnUploadOutlastMovesBothWays(t *testing.T) {
	for seed := range uint64(4) {
		g := newWebGame(t, seed, 100*ms, 0)
		link := netsim.Link{Delay: 50 * ms, Rate: 2 * mbit, Queue: 200 * ms, Loss: 0.01}
		require.NoError(t, g.cli.sock.SetLinks(link, link))
		g.join()
		g.settle()
		const parts, size = 12, 500_000
		var sent, received [2]int
		for step := 0; received != [2]int{parts, parts}; step++ {
			require.Less(t, step, 1200)
			g.drop = nil
			if step%120 > 20 && step%120 < 45 {
				g.drop = dropAll
			}
			for side, conn := range []*reliable.Conn{g.up, g.down} {
				if sent[side] < parts && step >= 10*sent[side] && conn.Send(0, numbered(sent[side], size)) == nil {
					sent[side]++
					conn.Flush()
				}
				for _, ev := range []*node{g.cli, g.srv}[side].take(reliable.Message) {
					if ev.Channel == 0 {
						require.True(t, bytes.Equal(numbered(received[side], size), ev.Data))
						received[side]++
					}
				}
			}
			g.Advance(100 * ms)
			g.noteMove()
		}
		assert.GreaterOrEqual(t, g.moves, 3, "it went back to UDP in between")
	}
}

func TestARestartedServerIsNoticedOnEitherCarrier(t *testing.T) {
	for _, drop := range []func(netsim.Packet, bool) bool{nil, dropAll} {
		for down := time.Duration(0); down < 3*time.Second; down += 330 * ms {
			g := newWebGame(t, 1, 40*ms, 0)
			g.drop = drop
			g.join()
			address := g.srv.LocalAddr().String()
			g.refuse, g.webServer = errSocketClosed, g.server(webGameConfig())
			for _, l := range g.lines {
				l.sock.Outage(time.Hour)
				l.cut()
			}
			require.NoError(t, g.srv.sock.Close())
			g.Advance(down)

			sock, err := g.Listen(address)
			require.NoError(t, err)
			e, err := reliable.NewServer(sock, webGameConfig())
			require.NoError(t, err)
			g.webServer, g.refuse = &node{Endpoint: e, sock: sock}, nil
			began := g.Now()
			require.ErrorIs(t, g.await(g.cli, reliable.Closed).Err, reliable.ErrReset)
			assert.Less(t, g.Now().Sub(began), 4*time.Second, "far sooner than the timeout")
		}
	}
}

func TestOrderedMessagesSurviveAnyWeather(t *testing.T) {
	long(t)
	for seed := range uint64(25) {
		g := newWebGame(t, seed, time.Duration(10+seed*8)*ms, 0.02)
		g.join()
		random := rand.New(rand.NewPCG(seed, 1))
		for range 12 {
			g.drop = []func(netsim.Packet, bool) bool{nil, nil, dropAll, dropUp, dropDown}[random.IntN(5)]
			if g.openLines() > 0 && random.IntN(3) == 0 {
				g.line().cut()
			}
			g.play(time.Duration(500+random.IntN(8000)) * ms)
			require.LessOrEqual(t, g.openLines(), 1)
		}
		g.drop = nil
		g.until(g.serverOnUDP)
		g.settle()
	}
}

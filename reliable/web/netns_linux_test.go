package web

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/netns"
	"github.com/gamewire/gamewire/reliable"
)

// A numberedGame sends an ordered message each way in every tick, and checks each that arrives.
type numberedGame struct {
	t              *testing.T
	endpoints      [2]*reliable.Endpoint // the client, the server
	conns          [2]*reliable.Conn
	sent, received [2]uint32
}

func (g *numberedGame) tick() {
	for side, e := range g.endpoints {
		for event := range e.Poll() {
			require.NoError(g.t, event.Err)
			if event.Kind == reliable.Connected {
				g.conns[side] = event.Conn
				continue
			}
			require.Equal(g.t, g.received[side], binary.LittleEndian.Uint32(event.Data))
			g.received[side]++
		}
		if conn := g.conns[side]; conn != nil {
			require.NoError(g.t, conn.Send(0, binary.LittleEndian.AppendUint32(nil, g.sent[side])))
			g.sent[side]++
			conn.Flush()
		}
	}
	time.Sleep(10 * time.Millisecond)
}

// playOver waits until both sides use a network, and then until what each had sent has arrived.
func (g *numberedGame) playOver(network, why string) {
	began := time.Now()
	until := func(cond func() bool) {
		for ; !cond(); g.tick() {
			require.Less(g.t, time.Since(began), time.Minute, why)
		}
	}
	until(func() bool {
		return g.conns[0] != nil && g.conns[1] != nil && g.conns[0].Peer().Network() == network && g.conns[1].Peer().Network() == network
	})
	sent := g.sent
	until(func() bool { return g.received[0] > sent[1] && g.received[1] > sent[0] })
	g.t.Logf("%s: playing over %s after %v", why, network, time.Since(began).Round(time.Millisecond))
}

func TestAClientFallsBackAndReturnsBehindARealFirewall(t *testing.T) {
	server, client := netns.RunAsClient(t)
	if server == nil {
		return
	}
	g := &numberedGame{t: t}
	server.Inside(func() (err error) {
		if g.endpoints[1], err = reliable.Listen(server.IP+":40000", reliable.Config{}); err == nil {
			_, err = Listen(g.endpoints[1], Config{Address: server.IP + ":8080", NoWebTransport: true})
		}
		return err
	})
	defer g.endpoints[1].Close()

	server.DropUDP()
	client.DropUDP()
	began := time.Now()
	options := reliable.ConnectOptions{ServerKey: g.endpoints[1].PublicKey(), Web: Client{Address: "http://" + server.IP + ":8080"}}
	var err error
	g.endpoints[0], _, err = reliable.Dial(t.Context(), server.IP+":40000", reliable.Config{}, options)
	require.NoError(t, err)
	defer g.endpoints[0].Close()
	t.Log("the dial took", time.Since(began).Round(time.Millisecond))
	g.playOver("websocket", "dropped from the start")

	server.Restore()
	client.Restore()
	g.playOver("udp", "restored")

	for began := time.Now(); time.Since(began) < 5500*time.Millisecond; { // so that the spare socket closes
		g.tick()
	}
	client.DropUDP()
	g.playOver("websocket", "dropped on the way to the client")

	client.Restore()
	g.playOver("udp", "restored again")

	server.DropUDP()
	g.playOver("websocket", "dropped on the way to the server, soon after")
}

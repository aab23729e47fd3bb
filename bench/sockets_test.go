package bench_test

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable"
)

// portableConn hides a *net.UDPConn's type, so that it gets no shortcuts.
type portableConn struct{ net.PacketConn }

func loopback(b *testing.B) net.PacketConn {
	pc, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(b, err)
	return pc
}

// BenchmarkSockets sends reliable messages on loopback. An operation is one
// message from the server to each client, and a short answer from each. Both
// sides are in this process, so the figures hold both sides' work.
func BenchmarkSockets(b *testing.B) {
	for _, server := range []struct {
		name   string
		listen func(*testing.B) (*reliable.Endpoint, error)
	}{
		{"listen", func(*testing.B) (*reliable.Endpoint, error) { return reliable.Listen("127.0.0.1:0", reliable.Config{}) }},
		{"udpconn", func(b *testing.B) (*reliable.Endpoint, error) {
			return reliable.NewServer(loopback(b), reliable.Config{})
		}},
		{"portable", func(b *testing.B) (*reliable.Endpoint, error) {
			return reliable.NewServer(portableConn{loopback(b)}, reliable.Config{})
		}},
	} {
		for _, c := range []struct {
			name          string
			clients, size int
		}{{"echo", 1, 32}, {"room", 32, 200}, {"large", 1, 1 << 20}} {
			b.Run(server.name+"/"+c.name, func(b *testing.B) {
				endpoint, err := server.listen(b)
				require.NoError(b, err)
				defer endpoint.Close()
				exchange(b, endpoint, c.clients, c.size)
			})
		}
	}
}

func exchange(b *testing.B, server *reliable.Endpoint, clients, size int) {
	const answerSize = 32
	for range clients {
		client, err := reliable.NewClient(loopback(b), reliable.Config{})
		require.NoError(b, err)
		defer client.Close()
		_, err = client.Dial(b.Context(), server.LocalAddr().String(), reliable.ConnectOptions{ServerKey: server.PublicKey()})
		require.NoError(b, err)
		go answer(client, make([]byte, answerSize))
	}
	patience := time.NewTimer(time.Minute)
	await := func(kind reliable.Kind) {
		patience.Reset(time.Minute)
		for n := 0; n < clients; {
			select {
			case <-server.Ready():
			case <-patience.C:
				b.Fatalf("only %d of %d clients gave %v", n, clients, kind)
			}
			for ev := range server.Poll() {
				if ev.Kind == kind {
					n++
				}
			}
		}
	}
	await(reliable.Connected)

	message := make([]byte, size)
	step := func() {
		if err := server.DefaultGroup().Broadcast(0, message); err != nil {
			b.Fatal(err)
		}
		server.Flush()
		await(reliable.Message)
	}
	for range 20 {
		step()
	}
	for b.Loop() {
		step()
	}
	reportBatch(b, 2*clients, "message", clients*(size+answerSize))
}

// answer replies to each message until the client is closed.
func answer(client *reliable.Endpoint, reply []byte) {
	for {
		select {
		case <-client.Ready():
		case <-client.Done():
			return
		}
		for ev := range client.Poll() {
			if ev.Kind == reliable.Message {
				_ = ev.Conn.Send(0, reply) // the server notices a missing answer
			}
		}
		client.Flush()
	}
}

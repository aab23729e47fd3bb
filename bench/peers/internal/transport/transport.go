// Package transport gives each contender the same two shapes: a server of
// rooms with its players, and a single stream. Each contender's file states its
// settings. Every socket is on loopback.
package transport

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
)

// Sizes of the room workload's messages, in bytes.
const (
	InputSize = 32
	StateSize = 200
	MapSize   = 2 << 20
)

const (
	// socketBuffer is what Gamewire's server asks of the kernel, so all do.
	socketBuffer = 4 << 20

	// patience keeps connections alive while their processes wait for a turn.
	patience = 10 * time.Minute
)

// A Target is what a client needs to reach a server.
type Target struct {
	Addr netip.AddrPort
	Key  []byte
}

// A Tally counts received messages, which it tells apart by size.
type Tally struct {
	Messages, Maps int64
	Ended          error // why a connection ended, from a transport that says
}

func (t *Tally) count(size int) {
	switch size {
	case InputSize, StateSize:
		t.Messages++
	case MapSize:
		t.Maps++
	}
}

// A Server seats clients in rooms. It lasts as long as its process.
type Server interface {
	Target() Target
	// Gather waits for n more clients, and returns a room of them.
	Gather(n int) (Room, error)
}

// A Room is some of a server's clients, for one goroutine at a time.
type Room interface {
	Poll(*Tally)
	// Broadcast returns how many clients it offered the state to.
	Broadcast(state []byte) int
	Flush()
}

// A Sharer is a Room that can also send one large buffer to all its clients.
type Sharer interface{ Share(data []byte) error }

// A Player is one client, for one goroutine at a time. Neither method blocks.
// What a transport refuses to send shows as undelivered.
type Player interface {
	Poll(*Tally)
	Send(input []byte)
}

// A Game is a contender in the room workload.
type Game interface {
	Listen(clients int) (Server, error)
	// Join returns once connected, which needs the hub to be drained meanwhile.
	Join(*hub.Hub, Target) (Player, error)
}

// A Stream is a contender on a single connection. A write is sent at once,
// and the client must write first.
type Stream interface {
	ListenStream() (Listener, error)
	DialStream(Target) (io.ReadWriteCloser, error)
}

// A Listener waits for one client. Close also ends what Accept returned.
type Listener struct {
	Target Target
	Accept func() (io.ReadWriter, error)
	Close  func() error
}

// Games are the contenders in the room workload, by name.
var Games = map[string]Game{
	"udp":               plain{},
	"floor":             floor{},
	"gamewire":          gamewire{channel: unreliableChannel, timeout: patience},
	"gamewire-reliable": gamewire{channel: reliableChannel, timeout: patience},
	"gamewire-udpconn":  gamewire{channel: unreliableChannel, timeout: patience, ownSocket: true},
	"gamewire-idle":     gamewire{channel: unreliableChannel}, // the default timeout, and so its keep-alives
	"kcp-go":            kcpGo{interval: 10},
	"kcp-go-50ms":       kcpGo{interval: 50},
	"quic-go":           quicGo{},
	"enet":              enet{},
	"enet-reliable":     enet{reliable: true},

	string(OverUDP):          OverUDP,
	string(OverWebTransport): OverWebTransport,
	string(OverWebSocket):    OverWebSocket,
}

// Streams are the contenders on a single connection, by name.
// All but udp are reliable and ordered.
var Streams = map[string]Stream{
	"udp":             plain{},
	"gamewire":        gamewire{channel: reliableChannel, timeout: patience},
	"gamewire-urgent": gamewire{channel: urgentChannel, timeout: patience},
	"gamewire-bulk":   gamewire{channel: bulkChannel, timeout: patience},
	"kcp-go":          kcpGo{interval: 10},
	"kcp-go-fec":      kcpGo{interval: 10, dataShards: 10, parityShards: 3},
	"quic-go":         quicGo{},
	"enet-reliable":   enet{reliable: true},
}

// Socket opens a loopback socket with large buffers.
func Socket() (*net.UDPConn, error) {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	return conn, errors.Join(conn.SetReadBuffer(socketBuffer), conn.SetWriteBuffer(socketBuffer))
}

// AddrPort converts a UDP socket's address.
func AddrPort(addr net.Addr) netip.AddrPort {
	a := addr.(*net.UDPAddr).AddrPort()
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}

// greeting makes a client known, where a transport has no handshake.
var greeting = []byte{0}

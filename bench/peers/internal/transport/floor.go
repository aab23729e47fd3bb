package transport

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/gamewire/gamewire/bench/peers/internal/hub"
)

// floor is the least that a server like Gamewire's can cost. It makes the same
// system calls (see floorSocket) and seals each datagram with the same cipher,
// under a key for each client and direction. It has no protocol: no handshake,
// acks, replay window, timers or congestion control.
//
// A datagram is the client's seat, a count that serves as the nonce, and the
// sealed message. A client asks for its seat with a greeting.
type floor struct{}

const (
	seatSize    = 4
	floorHeader = seatSize + 4
	floorInput  = floorHeader + InputSize + chacha20poly1305.Overhead
	floorState  = floorHeader + StateSize + chacha20poly1305.Overhead
)

// A floorCipher seals or opens one direction of one client's datagrams.
type floorCipher struct {
	aead  cipher.AEAD
	seat  uint32
	count uint32
	nonce [chacha20poly1305.NonceSize]byte
}

func newFloorCiphers(secret []byte, seat uint32) (up, down floorCipher) {
	derive := func(direction byte) floorCipher {
		key := slices.Clone(secret)
		binary.LittleEndian.PutUint32(key, seat)
		key[seatSize] = direction
		aead, _ := chacha20poly1305.New(key) // fails only for a key of the wrong size
		return floorCipher{aead: aead, seat: seat}
	}
	return derive(0), derive(1)
}

// seal appends a datagram to out.
func (c *floorCipher) seal(out, message []byte) []byte {
	c.count++
	out = binary.LittleEndian.AppendUint32(out, c.seat)
	out = binary.LittleEndian.AppendUint32(out, c.count)
	header := out[len(out)-floorHeader:]
	copy(c.nonce[:], header)
	return c.aead.Seal(out, c.nonce[:], message, header)
}

// open appends a datagram's message to out, unless it is forged.
func (c *floorCipher) open(out, datagram []byte) []byte {
	copy(c.nonce[:], datagram[:floorHeader])
	opened, err := c.aead.Open(out, c.nonce[:], datagram[floorHeader:], datagram[:floorHeader])
	if err != nil {
		return out
	}
	return opened
}

type floorServer struct {
	socket *floorSocket
	secret []byte
	// free offers each free seat to the reader, which answers on taken.
	free  chan *floorRoom
	taken chan struct{}

	// The reader's own.
	clients []floorClient
	seats   map[netip.AddrPort]uint32
}

type floorClient struct {
	up   floorCipher
	room *floorRoom
}

func (floor) Listen(clients int) (Server, error) {
	socket, err := openFloorSocket()
	if err != nil {
		return nil, err
	}
	s := &floorServer{
		socket:  socket,
		secret:  make([]byte, chacha20poly1305.KeySize),
		free:    make(chan *floorRoom),
		taken:   make(chan struct{}),
		clients: make([]floorClient, 0, clients),
		seats:   map[netip.AddrPort]uint32{},
	}
	_, _ = rand.Read(s.secret) // never fails
	go socket.serve(s.receive)
	return s, nil
}

func (s *floorServer) receive(datagram []byte, from netip.AddrPort) {
	if len(datagram) != floorInput {
		s.greet(from)
		return
	}
	client := &s.clients[binary.LittleEndian.Uint32(datagram)]
	room := client.room
	room.mu.Lock()
	room.inbox = client.up.open(room.inbox, datagram)
	room.mu.Unlock()
}

func (s *floorServer) greet(from netip.AddrPort) {
	seat, known := s.seats[from]
	if !known {
		seat = uint32(len(s.clients))
		s.seats[from] = seat
		up, down := newFloorCiphers(s.secret, seat)
		room := <-s.free
		s.clients = append(s.clients, floorClient{up, room})
		room.down = append(room.down, down)
		room.addresses = append(room.addresses, from)
		s.taken <- struct{}{}
	}
	s.socket.sendTo(binary.LittleEndian.AppendUint32(nil, seat), from)
}

func (s *floorServer) Target() Target { return Target{s.socket.local, s.secret} }

func (s *floorServer) Gather(n int) (Room, error) {
	room := &floorRoom{socket: s.socket}
	for range n {
		s.free <- room
		<-s.taken
	}
	room.states = newFloorBatch(n, floorState)
	room.states.address(room.addresses)
	return room, nil
}

type floorRoom struct {
	socket    *floorSocket
	addresses []netip.AddrPort
	down      []floorCipher
	states    *floorBatch

	mu    sync.Mutex
	inbox []byte
}

func (r *floorRoom) Poll(t *Tally) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.Messages += int64(len(r.inbox) / InputSize)
	r.inbox = r.inbox[:0]
}

func (r *floorRoom) Broadcast(state []byte) int {
	for i := range r.down {
		r.down[i].seal(r.states.slot(i)[:0], state)
	}
	return len(r.down)
}

func (r *floorRoom) Flush() { r.socket.send(r.states) }

type floorPlayer struct {
	conn     net.PacketConn
	up       floorCipher
	datagram []byte
	unread   atomic.Int64
}

func (floor) Join(h *hub.Hub, server Target) (Player, error) {
	conn, err := h.Dial(server.Addr)
	if err != nil {
		return nil, err
	}
	p := &floorPlayer{conn: conn}
	seated := make(chan struct{})
	go p.read(server.Key, seated)
	for range 30 {
		_, _ = conn.WriteTo(greeting, nil)
		select {
		case <-seated:
			return p, nil
		case <-time.After(time.Second):
		}
	}
	return nil, errors.New("floor: the server does not answer")
}

func (p *floorPlayer) read(secret []byte, seated chan<- struct{}) {
	buf := make([]byte, floorState)
	_, _, _ = p.conn.ReadFrom(buf) // the hub's sockets do not fail
	var down floorCipher
	p.up, down = newFloorCiphers(secret, binary.LittleEndian.Uint32(buf))
	close(seated)
	state := make([]byte, 0, StateSize)
	for {
		n, _, _ := p.conn.ReadFrom(buf)
		if n == floorState && len(down.open(state, buf)) == StateSize {
			p.unread.Add(1)
		}
	}
}

func (p *floorPlayer) Poll(t *Tally) { t.Messages += p.unread.Swap(0) }

func (p *floorPlayer) Send(input []byte) {
	p.datagram = p.up.seal(p.datagram[:0], input)
	_, _ = p.conn.WriteTo(p.datagram, nil)
}

package conformance

import (
	"bytes"

	"github.com/flynn/noise"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A server plays the other side of a real client's handshake, with the Noise
// library as it comes.
type server struct {
	*world
	sock *netsim.Socket
	cli  *reliable.Endpoint
	conn *reliable.Conn

	hello, init        []byte
	list               []byte // the client's parameters
	toServer, toClient [32]byte
}

func serverParams() params {
	return clientParams().with(idInstance, nil).with(idConnID, unhex("0a0b0c0d")).with(idReset, []byte("sixteen byte key"))
}

// serve starts a real client, and takes its hello.
func (w *world) serve() *server {
	s := &server{world: w, sock: w.socket()}
	s.cli, s.conn = w.dial(s.sock.LocalAddr())
	s.hello = s.next()
	return s
}

func (s *server) write(datagram []byte) {
	must(s.sock.WriteTo(datagram, s.cli.LocalAddr()))
	s.Advance(0)
}

// next returns the one datagram that the client has sent.
func (s *server) next() []byte {
	s.t.Helper()
	s.Advance(0)
	datagrams := drain(s.sock)
	require.Len(s.t, datagrams, 1)
	return datagrams[0]
}

func (s *server) reply() []byte {
	return join([]byte{0x81}, s.hello[11:43], []byte("a cookie of 20 bytes"), []byte{1}, serverPublic)
}

// greet replies to the hello, and takes the init.
func (s *server) greet() {
	s.write(s.reply())
	s.init = s.next()
}

// response returns an answer to the init, with the given parameters.
func (s *server) response(list []byte) []byte {
	state := must(noise.NewHandshakeState(noise.Config{
		CipherSuite:   noise.NewCipherSuite(noise.DH25519, noise.CipherChaChaPoly, noise.HashSHA256),
		Pattern:       noise.HandshakeNK,
		Prologue:      join([]byte("gamewire"), s.init[1:4]),
		StaticKeypair: noise.DHKey{Private: serverSecret, Public: serverPublic},
		Random:        bytes.NewReader(bytes.Repeat([]byte{7}, 32)),
	}))
	var err error
	s.list, _, _, err = state.ReadMessage(nil, s.init[24:])
	require.NoError(s.t, err)
	message, toServer, toClient, err := state.WriteMessage(nil, list)
	require.NoError(s.t, err)
	s.toServer, s.toClient = toServer.UnsafeKey(), toClient.UnsafeKey()
	return join([]byte{0x82}, s.init[24:32], message)
}

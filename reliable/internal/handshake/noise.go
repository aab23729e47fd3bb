// Package handshake agrees keys and terms: cookies, the Noise exchange, a
// client's retries, and whom a server lets in. Like the session, it has no
// socket, clock or goroutine, and its driver does the locking.
//
// What costs key arithmetic (Client.Work and Server.Answer) is apart from what
// does not, so that a driver can keep it off the packet path.
package handshake

import (
	"crypto/ecdh"
	"crypto/subtle"
	"io"

	"github.com/flynn/noise"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A Key is an X25519 key, public or private, or a session's cipher key.
type Key = [wire.KeySize]byte

// Keys are the cipher keys that a handshake agrees.
type Keys struct{ ToServer, ToClient Key }

func splitKeys(toServer, toClient *noise.CipherState) Keys {
	return Keys{toServer.UnsafeKey(), toClient.UnsafeKey()}
}

// A KeyPair is an X25519 key pair. It is immutable.
type KeyPair struct {
	Public  Key
	secret  Key
	private *ecdh.PrivateKey // of secret
}

// NewKeyPair derives the public key from a private one.
func NewKeyPair(private Key) (*KeyPair, error) {
	k, err := ecdh.X25519().NewPrivateKey(private[:])
	if err != nil {
		return nil, err
	}
	return &KeyPair{Public: Key(k.PublicKey().Bytes()), secret: private, private: k}, nil
}

func (k *KeyPair) noise() noise.DHKey {
	return noise.DHKey{Private: k.secret[:], Public: k.Public[:]}
}

// keyring is Noise's 25519 function over key pairs that already exist. The
// library's own derives the public key anew for each agreement, which doubles
// the cost of a handshake.
type keyring struct{ ephemeral, static *KeyPair }

func (r *keyring) GenerateKeypair(io.Reader) (noise.DHKey, error) { return r.ephemeral.noise(), nil }
func (*keyring) DHLen() int                                       { return wire.KeySize }
func (*keyring) DHName() string                                   { return noise.DH25519.DHName() }

func (r *keyring) DH(private, public []byte) ([]byte, error) {
	pair := r.ephemeral
	if r.static != nil && subtle.ConstantTimeCompare(private, r.static.secret[:]) == 1 {
		pair = r.static
	}
	peer, err := ecdh.X25519().NewPublicKey(public)
	if err != nil {
		return nil, err
	}
	return pair.private.ECDH(peer)
}

// config describes Noise_NK_25519_ChaChaPoly_SHA256.
func (r *keyring) config(init *wire.Init, sha256 noise.HashFunc) noise.Config {
	return noise.Config{
		CipherSuite: noise.NewCipherSuite(r, noise.CipherChaChaPoly, sha256),
		Pattern:     noise.HandshakeNK,
		Prologue:    init.Prologue(),
	}
}

// offer is the versions that this code speaks.
func offer() wire.Offer { return wire.Offer{Lowest: wire.Version, Highest: wire.Version} }

// An Initiator does a client's key arithmetic. It is not safe for concurrent use.
//
// It keeps one ephemeral key for all its tries, where Noise asks for a new one.
// That is safe because its parameters never change, so a given server key always
// yields the same bytes. Only a client that trusts anyone seals for a second key.
type Initiator struct {
	ephemeral *KeyPair
	params    []byte
	serverKey Key
	state     *noise.HandshakeState // after the first message, until it is used
}

// NewInitiator prepares a handshake that announces params.
func NewInitiator(ephemeral *KeyPair, params *wire.Params) *Initiator {
	return &Initiator{ephemeral: ephemeral, params: params.Append(nil, false)}
}

// InitSize returns the size of the datagram that Init returns.
func (i *Initiator) InitSize() int { return wire.InitOverhead + len(i.params) }

// Init returns the datagram that follows a server's reply.
func (i *Initiator) Init(reply *wire.Reply) ([]byte, error) {
	i.serverKey = reply.ServerKey
	init, err := i.start()
	if err != nil {
		return nil, err
	}
	init.Cookie = reply.Cookie
	return init.Append(nil), nil
}

func (i *Initiator) start() (init wire.Init, err error) {
	init = wire.Init{Offer: offer(), Version: wire.Version}
	config := (&keyring{ephemeral: i.ephemeral}).config(&init, noise.HashSHA256)
	config.Initiator, config.PeerStatic = true, i.serverKey[:]
	i.state = nil
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return init, err
	}
	if init.Noise, _, _, err = state.WriteMessage(nil, i.params); err == nil {
		i.state = state
	}
	return init, err
}

// Finish reads the server's response. After an error it may be called again.
func (i *Initiator) Finish(response *wire.Response) (keys Keys, params wire.Params, err error) {
	if i.state == nil {
		if _, err := i.start(); err != nil {
			return keys, params, err
		}
	}
	// A failed read does not roll the library's state back, so it is used only once.
	state := i.state
	i.state = nil
	payload, toServer, toClient, err := state.ReadMessage(nil, response.Noise)
	if err != nil {
		return keys, params, err
	}
	err = params.Parse(payload, true)
	return splitKeys(toServer, toClient), params, err
}

// Respond does a server's key arithmetic. It reads a client's parameters, asks
// decide for its own, and returns the datagram that carries them. secret is
// the private half of a new ephemeral key.
func Respond(static *KeyPair, secret Key, init *wire.Init, decide func(client *wire.Params) wire.Params) ([]byte, Keys, error) {
	ring := &keyring{static: static}
	sha256 := spareDigests.Get().(*digests)
	defer sha256.release()
	config := ring.config(init, sha256)
	config.StaticKeypair = static.noise()
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, Keys{}, err
	}
	payload, _, _, err := state.ReadMessage(nil, init.Noise)
	if err != nil {
		return nil, Keys{}, err
	}
	var client wire.Params
	if err := client.Parse(payload, false); err != nil {
		return nil, Keys{}, err
	}
	// Only now, so that junk costs one multiplication and not two.
	if ring.ephemeral, err = NewKeyPair(secret); err != nil {
		return nil, Keys{}, err
	}
	ours := decide(&client)
	message, toServer, toClient, err := state.WriteMessage(nil, ours.Append(nil, true))
	if err != nil {
		return nil, Keys{}, err
	}
	response := wire.Response{Echo: [wire.EchoSize]byte(init.Noise), Noise: message}
	return response.Append(nil), splitKeys(toServer, toClient), nil
}

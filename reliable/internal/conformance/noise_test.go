package conformance

import (
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/sha256"

	"golang.org/x/crypto/chacha20poly1305"
)

// A transcript is a client's Noise state. It follows the standard's recipe for
// a client with no Noise library, so that the recipe is tested too.
type transcript struct{ h, ck []byte }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func keyPair(secret []byte) *ecdh.PrivateKey { return must(ecdh.X25519().NewPrivateKey(secret)) }

func mac(key []byte, data ...[]byte) []byte {
	m := hmac.New(sha256.New, key)
	m.Write(join(data...))
	return m.Sum(nil)
}

func aead(key []byte) cipher.AEAD { return must(chacha20poly1305.New(key)) }

func nonce(number uint64) []byte { return join(make([]byte, 4), fixed(number, 8)) }

func (t *transcript) mix(x []byte) {
	sum := sha256.Sum256(join(t.h, x))
	t.h = sum[:]
}

func (t *transcript) derive(secret []byte) (a, b []byte) {
	key := mac(t.ck, secret)
	a = mac(key, []byte{1})
	return a, mac(key, a, []byte{2})
}

func (t *transcript) agree(e *ecdh.PrivateKey, public []byte) (k []byte, err error) {
	secret, err := e.ECDH(must(ecdh.X25519().NewPublicKey(public)))
	t.ck, k = t.derive(secret)
	return k, err
}

// sealInit returns the first Noise message, and the state after it.
func sealInit(e *ecdh.PrivateKey, serverKey, versions, params []byte) ([]byte, transcript) {
	name := []byte("Noise_NK_25519_ChaChaPoly_SHA256")
	t := transcript{name, name}
	t.mix(join([]byte("gamewire"), versions))
	t.mix(serverKey)
	t.mix(e.PublicKey().Bytes())
	sealed := aead(must(t.agree(e, serverKey))).Seal(nil, nonce(0), params, t.h)
	t.mix(sealed)
	return join(e.PublicKey().Bytes(), sealed), t
}

// openResponse reads the second Noise message, on a copy of the state.
func openResponse(t transcript, e *ecdh.PrivateKey, message []byte) (params, toServer, toClient []byte, err error) {
	t.mix(message[:32])
	k, err := t.agree(e, message[:32])
	if err != nil {
		return nil, nil, nil, err
	}
	params, err = aead(k).Open(nil, nonce(0), message[32:], t.h)
	toServer, toClient = t.derive(nil)
	return params, toServer, toClient, err
}

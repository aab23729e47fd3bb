package session

import (
	"crypto/cipher"
	"encoding/binary"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A nonce is laid out as Noise does for ChaChaPoly: four zero bytes, then the
// packet number. It lives in Scratch because the cipher's interface would
// otherwise move it to the heap.
type nonce [chacha20poly1305.NonceSize]byte

func (n *nonce) of(number uint64) []byte {
	binary.LittleEndian.PutUint64(n[4:], number)
	return n[:]
}

// keys are the ciphers of the two directions.
type keys struct{ send, receive cipher.AEAD }

func newKeys(t *Terms) keys { return keys{newCipher(&t.Send), newCipher(&t.Receive)} }

func newCipher(key *[wire.KeySize]byte) cipher.AEAD {
	c, err := chacha20poly1305.New(key[:])
	if err != nil {
		panic(err) // only in FIPS 140-only mode, where the handshake has already failed
	}
	return c
}

// seal encrypts a packet in place, after its header, and appends the tag.
func (k *keys) seal(sc *Scratch, number uint64, packet []byte, headerSize int) []byte {
	header := packet[:headerSize]
	return k.send.Seal(header, sc.nonce.of(number), packet[headerSize:], header)
}

// open decrypts a packet into sc, and leaves the datagram as it was, so that
// another session can try it. The header must hold the full packet number.
func (k *keys) open(sc *Scratch, h *wire.Header, datagram []byte) (payload []byte, ok bool) {
	n := h.Size()
	payload, err := k.receive.Open(sc.plain[:0], sc.nonce.of(h.Number), datagram[n:], datagram[:n])
	return payload, err == nil
}

// Authentic reports whether a client's early packet was sealed with the keys
// of a handshake, before any session exists for it.
func Authentic(sc *Scratch, t *Terms, h *wire.Header, datagram []byte) bool {
	k := keys{receive: newCipher(&t.Receive)}
	_, ok := k.open(sc, h, datagram)
	return ok
}

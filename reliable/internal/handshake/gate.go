package handshake

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"sync"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// CookieLife is how long a cookie opens the gate.
const CookieLife = 5 * time.Second

// A Gate is all that a server does for strangers, and it remembers none of
// them. It is safe for concurrent use, and does not allocate.
type Gate struct {
	public  Key
	signers sync.Pool // so that readers do not wait for one another in a flood
}

// A signer is what one call of a Gate works with.
type signer struct {
	cookies hash.Hash // keyed for this run only
	resets  hash.Hash // keyed by the lasting key, so that it outlives a restart
	room    []byte
}

// NewGate returns a gate for the server with the given key. secret must be random.
func NewGate(static *KeyPair, secret Key) *Gate {
	derive := hmac.New(sha256.New, static.secret[:])
	derive.Write([]byte("gamewire reset"))
	resetKey := derive.Sum(nil)
	g := &Gate{public: static.Public}
	g.signers.New = func() any {
		return &signer{
			cookies: hmac.New(sha256.New, secret[:]),
			resets:  hmac.New(sha256.New, resetKey),
			room:    make([]byte, 0, 128),
		}
	}
	return g
}

// Reply returns the answer to a hello.
func (g *Gate) Reply(now mono.Time, from wire.Path, hello *wire.Hello) wire.Reply {
	return wire.Reply{
		Nonce:     hello.Nonce,
		Cookie:    g.cookie(stamp(now), from, hello.Nonce),
		Version:   wire.Version,
		ServerKey: g.public,
	}
}

// Admits reports whether an init comes from an address that has just had our
// reply, and chose the version that we did.
func (g *Gate) Admits(now mono.Time, from wire.Path, init *wire.Init) bool {
	issued := binary.LittleEndian.Uint32(init.Cookie[:])
	if init.Version != wire.Version || !init.Offer.Includes(wire.Version) ||
		stamp(now)-issued > stamp(mono.Time(CookieLife)) {
		return false
	}
	want := g.cookie(issued, from, init.Ephemeral())
	return hmac.Equal(want[:], init.Cookie[:])
}

// Reset returns the token that ends the connection with the given id.
func (g *Gate) Reset(connID uint32) wire.Reset {
	s := g.signers.Get().(*signer)
	defer g.signers.Put(s)
	return wire.Reset(s.sum(s.resets, binary.LittleEndian.AppendUint32(s.room[:0], connID)))
}

// stamp counts tenths of a second, and wraps after thirteen years.
func stamp(t mono.Time) uint32 { return uint32(t / mono.Time(100*time.Millisecond)) }

func (g *Gate) cookie(issued uint32, from wire.Path, ephemeral Key) (cookie [wire.CookieSize]byte) {
	s := g.signers.Get().(*signer)
	defer g.signers.Put(s)
	ip := from.Remote.Addr().As16()
	covered := binary.LittleEndian.AppendUint32(s.room[:0], issued)
	covered = binary.LittleEndian.AppendUint16(append(covered, ip[:]...), from.Remote.Port())
	covered = append(covered, ephemeral[:]...)
	if link := from.Link; link != nil {
		covered = binary.LittleEndian.AppendUint32(covered, uint32(link.Carrier))
		covered = append(covered, link.Name...)
	}
	binary.LittleEndian.PutUint32(cookie[:], issued)
	copy(cookie[4:], s.sum(s.cookies, covered))
	return cookie
}

func (s *signer) sum(mac hash.Hash, data []byte) []byte {
	mac.Reset()
	mac.Write(data)
	return mac.Sum(s.room[:0])
}

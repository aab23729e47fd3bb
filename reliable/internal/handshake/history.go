package handshake

import (
	"crypto/sha256"
	"hash/maphash"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// historyLife outlasts the tokens that games issue, as a rule, after which a
	// copied init is refused for its token.
	historyLife = 10 * time.Minute

	// historySize bounds a generation of the history to about 5 MB.
	historySize = 1 << 17
)

// An initID tells one first message from another, whatever its cookie and address.
type initID [16]byte

func idOf(init *wire.Init) initID {
	sum := sha256.Sum256(append(init.Prologue(), init.Noise...))
	return initID(sum[:])
}

// A mark is as much of an initID as the history keeps. Nobody can foresee another's
// init, and one in 2⁴⁶ meets a mark of a full history by chance.
type mark [8]byte

func (id initID) mark() mark { return mark(id[:]) }

// A history remembers the inits that were put to Policy.Admit, for longer than
// their attempts, so that a recording of one is not put to it again.
//
// It has two generations, and drops the older when the newer is full or old.
type history struct {
	seed         maphash.Seed
	newer, older map[mark]sender
	since        mono.Time // when the newer began
}

// A sender is a hash of the address that may still repeat an init.
type sender uint64

// nobody may repeat the init of a handshake that became a connection.
const nobody sender = 0

func newHistory() history { return history{seed: maphash.MakeSeed(), newer: map[mark]sender{}} }

func (h *history) senderAt(from wire.Path) sender {
	return max(sender(maphash.String(h.seed, from.String())), 1)
}

func (h *history) record(now mono.Time, id initID, mayRepeat sender) {
	if len(h.newer) >= historySize || now.Sub(h.since) >= historyLife {
		h.older = h.newer
		h.newer = map[mark]sender{}
		h.since = now
	}
	h.newer[id.mark()] = mayRepeat
}

// isCopy reports whether an init that has no attempt is a recording. It is not if
// it comes from the client itself, which has yet to get an answer.
func (h *history) isCopy(id initID, from wire.Path) bool {
	mayRepeat, known := h.newer[id.mark()]
	if !known {
		mayRepeat, known = h.older[id.mark()]
	}
	return known && mayRepeat != h.senderAt(from)
}

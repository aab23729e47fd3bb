package room

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A Notice tells a client which room it is in, and how fast that is ticking.
// One is sent on HostConfig.NoticeChannel when a player joins a room, when the
// period changes, and when the room gives up time after a stall.
type Notice struct {
	Room   uint64        // its ID
	Tick   uint64        // the tick in which this was sent
	Period time.Duration // from that tick on
	Normal time.Duration // the room's Config.Period
}

// Dilation returns how many times slower than normal the room's world runs.
func (n Notice) Dilation() float64 { return float64(n.Period) / float64(n.Normal) }

func (n Notice) append(dst []byte) []byte {
	for _, v := range [...]uint64{n.Room, n.Tick, uint64(n.Period), uint64(n.Normal)} {
		dst = binary.AppendUvarint(dst, v)
	}
	return dst
}

// ErrMalformed means that a notice breaks the format.
var ErrMalformed = errors.New("room: malformed notice; does anything else use its channel?")

// ParseNotice reads a message from the notice channel. It ignores what a later
// release may add at the end, and fails with ErrMalformed.
func ParseNotice(data []byte) (Notice, error) {
	var fields [4]uint64
	for i := range fields {
		v, n := binary.Uvarint(data)
		if n <= 0 {
			return Notice{}, ErrMalformed
		}
		fields[i], data = v, data[n:]
	}
	period, normal := fields[2], fields[3]
	if normal == 0 || period < normal || period > math.MaxInt64 {
		return Notice{}, ErrMalformed
	}
	return Notice{Room: fields[0], Tick: fields[1], Period: time.Duration(period), Normal: time.Duration(normal)}, nil
}

// notify sends a notice to each member who lacks the latest.
func (r *Room) notify(t Tick) {
	channel := r.host.cfg.NoticeChannel
	for _, p := range r.members {
		if channel == 0 || p.told == r.clock.version {
			continue
		}
		r.notice = Notice{Room: r.id, Tick: t.Number, Period: t.Period, Normal: r.cfg.Period}.append(r.notice[:0])
		err := p.conn.Send(channel, r.notice)
		if errors.Is(err, reliable.ErrQueueFull) {
			continue // until the next tick
		}
		if err != nil && !errors.Is(err, reliable.ErrClosed) && p.told == 0 {
			r.host.cfg.Logger.Warn("room: a notice was not sent", "in", r.label, "peer", p.conn.Peer(), "err", err)
		}
		p.told = r.clock.version
	}
}

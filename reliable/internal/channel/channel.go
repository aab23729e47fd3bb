// Package channel turns messages into frames and back: queueing, fragments,
// resends, ordering, flow control and receipts, for one connection.
//
// Nothing here is safe for concurrent use.
package channel

import (
	"errors"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Config is one side's settings for a channel, with defaults filled in.
type Config struct {
	Receive   wire.Limits // its Mode is the channel's
	MaxSend   int
	SendQueue int
	Lifetime  time.Duration
	MaxLag    time.Duration // if not zero, how much older than the newest an unreliable message may get
	Priority  int
	Urgent    bool
	Bulk      bool
}

// Shared is what all the channels of a connection have in common.
type Shared struct {
	Inbox        Inbox
	Format       wire.Format // known once the handshake is done
	FragmentSize int         // the most of a message that a frame may carry on the path as it is now
	liveUnsent   int         // bytes that have never left, on channels other than Bulk
	outbound     int64       // these three are the fields of Held
	unfinished   int64
	freed        int64
}

// A Packet is one under construction.
type Packet struct {
	wire.Builder
	Now    mono.Time
	Number uint64
	Held   bool           // congestion control has made data wait
	Loss   Loss           // decides how often an urgent message is sent
	Refs   []recovery.Ref // what its senders want to hear about
}

func (p *Packet) refer(channel uint8, kind wire.Kind, id uint64, bytes span) {
	ref := recovery.Ref{ID: id, Offset: uint32(bytes.start), Length: uint16(bytes.len()), Channel: channel, Kind: kind}
	p.Refs = append(p.Refs, ref)
}

// referWhole refers to whole reliable messages from id on. Those that follow each
// other share a Ref, whose Length counts them.
func (p *Packet) referWhole(channel uint8, id uint64, count int) {
	if n := len(p.Refs); n > 0 {
		last := &p.Refs[n-1]
		if last.Kind == wire.FrameReliable && last.Channel == channel && last.ID+uint64(last.Length) == id {
			last.Length += uint16(count)
			return
		}
	}
	p.Refs = append(p.Refs, recovery.Ref{ID: id, Length: uint16(count), Channel: channel, Kind: wire.FrameReliable})
}

// maxSmall is the size of the largest message that shares a buffer with its neighbours.
// Beyond it, a buffer of its own costs less than the copies that sharing takes.
const maxSmall = 512

// ErrViolation reports frames that no honest peer sends.
var ErrViolation = errors.New("the peer exceeded a channel's limits")

// A Sender is the outbound half of a channel.
type Sender interface {
	// Open learns the peer's limits. Nothing is ready before.
	Open(now mono.Time, peer wire.Limits)
	// Ready reports whether Fill would add to an empty packet.
	Ready() bool
	// Fill adds what is waiting and fits.
	Fill(p *Packet)
	// Settle learns the fate of something that Fill referred to.
	Settle(now mono.Time, ref recovery.Ref, fate recovery.Fate)
	// Drop abandons every message, with a Lost receipt for each tracked one.
	Drop(now mono.Time)
	// trim gives back the spare room of its queues.
	trim()
	// queue returns the messages' accounts and storage.
	queue() *outbox
}

// A Receiver is the inbound half of a channel.
type Receiver interface {
	// Receive takes a message frame of the packet with the given number, and
	// reports whether the message will never reach the game.
	Receive(at mono.Time, number uint64, f *wire.Frame) (discarded bool, err error)
	// ReceiveSeries takes all the messages of a series if each is new and within the limits, and
	// reports whether it did. Otherwise it changes nothing, and Receive must judge each.
	ReceiveSeries(at mono.Time, number uint64, series *wire.Series) bool
	// Progress returns how much has arrived of the oldest unfinished message.
	Progress() (have, size int)
	// Drop frees unfinished messages.
	Drop()
}

// A port is a channel half's tie to its connection.
type port struct {
	*Shared
	config *Config
	index  uint8
	mode   wire.Mode // the config's, which is a cache line further away
	bulk   bool
	whole  wire.Kind // the frame of its whole messages
}

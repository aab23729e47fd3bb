package session_test

import (
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/congestion"
	"github.com/gamewire/gamewire/reliable/internal/memory"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// A fuzz script is a list of steps: an action, its argument, a length, and a
// payload of that length, which the peer seals and sends after the action.
const (
	fuzzIdle   = iota
	fuzzWait   // for the argument squared, in tenths of a millisecond
	fuzzSend   // a tracked message; the argument picks its channel and size
	fuzzPoll   // every event
	fuzzJump   // the peer's packet number, by the argument as a signed byte
	fuzzMove   // the peer, to another address
	fuzzCancel // the latest transfer
	fuzzPad    // the payload with a fragment's worth of zeros
	fuzzClose
	fuzzActions

	fuzzAck = 0x10 // on an action: the payload begins with an ack
	fuzzAsk = 0x20 // and the packet asks for one at once

	fuzzWindow         = 4000
	fuzzWindowMessages = 8
)

func fuzzStep(action, argument byte, payload string) []byte {
	return append([]byte{action, argument, byte(len(payload))}, payload...)
}

// FuzzFrames plays a peer that has the keys and sends anything at all, while a
// game uses the session. The session's promises to the game must hold.
func FuzzFrames(f *testing.F) {
	f.Add(true, slices.Concat(
		fuzzStep(fuzzAsk, 0, "\x80\x01\x00\x00\x01b\x80\x00\x00\x00\x01a\x82\x03\x00\x00\x01c\x43\x01d\x64e"),
		fuzzStep(fuzzPad, 0, "\xe1\x00\x00\x00\xd1\x03\x00"),
		fuzzStep(fuzzPoll, 0, "\xe1\x00\x00\x00\xd1\x03\x01x\x02\x01\x01\x00\x00\xd1\x03"),
		fuzzStep(fuzzPad, 0, "\xc4\x00\xd1\x03\x00"),
		fuzzStep(fuzzMove, 1, "\xc4\x01\xd1\x03\x01x\x0312345678\x0412345678"),
		fuzzStep(fuzzJump, 100, "\x05\x00\x07\x03bye"),
	))
	f.Add(false, slices.Concat(
		fuzzStep(fuzzSend, 200, ""), fuzzStep(fuzzSend, 1, ""), fuzzStep(fuzzSend, 152, ""), fuzzStep(fuzzSend, 103, ""),
		fuzzStep(fuzzWait|fuzzAck, 20, "\x05\x00\x04\x41\x81\xc1\x02\x01\x00\x01\x01"),
		fuzzStep(fuzzCancel, 0, ""),
		fuzzStep(fuzzClose|fuzzAck, 0, "\x07\x00\x00\x07"),
		fuzzStep(fuzzWait, 150, ""),
	))
	f.Fuzz(func(t *testing.T, server bool, script []byte) {
		v := newFuzzVictim(t, server)
		for steps := 0; len(script) >= 3 && steps < 64; steps++ {
			size := min(int(script[2]), len(script)-3)
			v.step(script[0], script[1], script[3:3+size])
			script = script[3+size:]
		}
		v.session.Abort(v.now, wire.Farewell{})
		v.wait(time.Minute)
		v.poll()
		require.True(t, v.closed, "no Closed event")
		require.True(t, v.session.Gone())
		require.Empty(t, v.owed, "messages without a receipt")
		require.Zero(t, v.session.Stats(v.now).Queued)
	})
}

type fuzzVictim struct {
	t       *testing.T
	session session.Session
	scratch session.Scratch
	buf     [wire.MaxDatagram]byte
	terms   session.Terms
	now     mono.Time

	number  uint64 // of the peer's latest packet
	from    wire.Path
	balance map[wire.Path]int // three times what came from an address, less what went to it

	tags     uint64
	owed     map[uint64]bool
	transfer *channel.Transfer
	carrier  int // the transfer's channel
	closed   bool
}

func fuzzPath(host byte) wire.Path {
	return wire.Path{Remote: netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1 + host}), 5000)}
}

func newFuzzVictim(t *testing.T, server bool) *fuzzVictim {
	v := &fuzzVictim{t: t, from: fuzzPath(0), balance: map[wire.Path]int{}, owed: map[uint64]bool{}}
	peer := wire.Params{MaxDatagram: wire.MinDatagram, AckDelay: 20 * time.Millisecond, Timeout: 10 * time.Second}
	var channels []channel.Config
	for mode := wire.ReliableOrdered; mode <= wire.UnreliableSequenced; mode++ {
		limits := wire.Limits{Mode: mode, MaxMessage: fuzzWindow / 2, Window: fuzzWindow, WindowMessages: fuzzWindowMessages}
		peer.Channels = append(peer.Channels, limits)
		channels = append(channels, channel.Config{
			Receive: limits, MaxSend: limits.MaxMessage, SendQueue: 4 * fuzzWindow, Lifetime: time.Second,
			Urgent: mode == wire.ReliableOrdered, Bulk: mode == wire.ReliableUnordered,
		})
	}
	v.session.Init(&session.Config{
		Uplink: congestion.NewUplink(0),
		Plan:   channel.NewPlan(channels), MaxDatagram: peer.MaxDatagram, AckDelay: peer.AckDelay, Timeout: peer.Timeout,
		Rand: rand.NewChaCha8([32]byte{}), Memory: memory.NewBudget(1 << 30),
	})
	v.terms = session.Terms{Server: server, Send: [32]byte{1}, Peer: peer, Path: v.from, RTT: 30 * time.Millisecond}
	v.session.Establish(0, &v.terms)
	v.transmit()
	return v
}

func (v *fuzzVictim) step(action, argument byte, payload []byte) {
	switch action & 0x0f % fuzzActions {
	case fuzzIdle:
	case fuzzWait:
		v.wait(time.Duration(argument) * time.Duration(argument) * 100 * time.Microsecond)
	case fuzzSend:
		v.send(int(argument%5), int(argument/5)*39)
	case fuzzPoll:
		v.poll()
	case fuzzJump:
		v.number = uint64(max(0, int64(v.number)+int64(int8(argument))))
	case fuzzMove:
		v.from = fuzzPath(argument % 3)
	case fuzzCancel:
		if v.transfer != nil {
			v.session.Cancel(v.now, v.carrier, v.transfer)
		}
	case fuzzPad:
		payload = slices.Concat(payload[:min(len(payload), 16)], make([]byte, wire.FragmentSize(wire.MinDatagram)))
	case fuzzClose:
		v.session.Close(v.now, wire.Farewell{})
	}
	v.transmit()
	v.receive(action, payload)
	v.transmit()
}

func (v *fuzzVictim) send(index, size int) {
	v.tags++
	m := &channel.Outgoing{Data: make([]byte, size), Tag: v.tags, Tracked: true}
	if index < 3 && size%2 == 0 {
		m.Transfer = new(channel.Transfer)
	}
	if v.session.Send(v.now, index, m) == nil {
		v.owed[m.Tag] = true
		if m.Transfer != nil {
			v.transfer, v.carrier = m.Transfer, index
		}
	}
	v.session.Flush(v.now)
}

func (v *fuzzVictim) receive(action byte, payload []byte) {
	v.number++
	h := wire.Header{FromServer: !v.terms.Server, Number: v.number, HasAck: action&fuzzAck != 0}
	if action&fuzzAsk != 0 {
		h.Ask = wire.AskNow
	}
	aead, err := chacha20poly1305.New(v.terms.Receive[:])
	require.NoError(v.t, err)
	nonce := binary.LittleEndian.AppendUint64(make([]byte, 4), v.number)
	in := session.Arrival{Data: aead.Seal(h.Append(nil), nonce, payload, h.Append(nil)), Path: v.from, At: v.now}
	require.True(v.t, in.Header.Parse(in.Data))
	v.balance[v.from] += 3 * len(in.Data)
	v.session.Receive(v.now, &v.scratch, &in)
}

func (v *fuzzVictim) transmit() {
	for sent := 0; ; sent++ {
		datagram, to := v.session.Transmit(v.now, &v.scratch, v.buf[:0])
		if datagram == nil {
			return
		}
		if *to != v.session.Path() {
			v.balance[*to] -= len(datagram)
		}
		if sent > 1000 || len(datagram) > wire.MinDatagram || v.balance[*to] < 0 {
			v.t.Fatalf("datagram %d of one instant has %d bytes, and leaves %v a balance of %d", sent, len(datagram), to, v.balance[*to])
		}
	}
}

func (v *fuzzVictim) wait(d time.Duration) {
	end := v.now.Add(d)
	for ticks := 0; v.session.Deadline() <= end; ticks++ {
		if ticks > 20_000 {
			v.t.Fatalf("the timer spins at %v", time.Duration(v.now))
		}
		v.now = max(v.now, v.session.Deadline())
		v.session.Tick(v.now)
		v.transmit()
	}
	v.now = end
}

func (v *fuzzVictim) poll() {
	var messages, bytes [wire.MaxChannels]int
	for v.session.Events() > 0 {
		require.False(v.t, v.closed, "an event after Closed")
		var ev channel.Reader
		switch v.session.TakeEvent(&ev); ev.Kind {
		case channel.Received:
			messages[ev.Channel]++
			bytes[ev.Channel] += len(ev.Message)
		case channel.Delivered, channel.Lost:
			require.True(v.t, v.owed[ev.Tag], "a second receipt")
			delete(v.owed, ev.Tag)
		case channel.Closed:
			v.closed = true
		}
	}
	require.LessOrEqual(v.t, slices.Max(messages[:]), fuzzWindowMessages)
	require.LessOrEqual(v.t, slices.Max(bytes[:]), fuzzWindow)
}

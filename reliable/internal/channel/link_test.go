package channel

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/recovery"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	ms           = time.Millisecond
	fragmentSize = 500
)

var format = wire.Format{MaxWhole: fragmentSize, Resizable: true}

// A link is two ends of one channel. The test plays the network between them.
type link struct {
	t        *testing.T
	from, to Set
	now      mono.Time
	number   uint64
	loss     Loss
	oneByOne bool // no frames are taken as a series
}

func newLink(t *testing.T, mode wire.Mode, change func(*Config)) *link {
	config := Config{
		Receive: wire.Limits{Mode: mode, MaxMessage: 2000, Window: 8000, WindowMessages: 100},
		MaxSend: 2000, SendQueue: 1 << 20, Lifetime: time.Second,
	}
	if change != nil {
		change(&config)
	}
	l := &link{t: t}
	for _, s := range []*Set{&l.from, &l.to} {
		s.Init(NewPlan([]Config{config}))
		require.NoError(t, s.Open(0, []wire.Limits{config.Receive}, format))
	}
	return l
}

// push queues tracked messages, each tagged with its first byte.
func (l *link) push(messages ...string) {
	for _, m := range messages {
		require.NoError(l.t, l.from.Push(l.now, 0, &Outgoing{Data: []byte(m), Tracked: true, Tag: uint64(m[0])}))
	}
}

// pack returns the next packet of one end, after some time has passed.
func (l *link) pack(s *Set, after time.Duration) *Packet {
	l.now, l.number = l.now.Add(after), l.number+1
	p := &Packet{Now: l.now, Number: l.number, Loss: l.loss}
	p.Reset(make([]byte, 0, fragmentSize+15), s.FragmentSize+15)
	s.FillCredit(p)
	s.FillLive(p)
	return p
}

func (l *link) next() *Packet { return l.pack(&l.from, 0) }

func (l *link) frames(p *Packet) (frames []wire.Frame) {
	for rest := p.Bytes(); len(rest) > 0; {
		var f wire.Frame
		var err error
		rest, err = f.Parse(rest, format)
		require.NoError(l.t, err)
		frames = append(frames, f)
	}
	return frames
}

// contents returns the data of a packet's frames.
func (l *link) contents(p *Packet) (data []string) {
	for _, f := range l.frames(p) {
		data = append(data, string(f.Data))
	}
	return data
}

// arrive hands a packet to one end, and returns what its ack would say.
func (l *link) arrive(s *Set, p *Packet) recovery.Fate {
	fate := recovery.Acked
	for rest := p.Bytes(); len(rest) > 0; {
		var series wire.Series
		if !l.oneByOne && s.ReceiveSeries(l.now, p.Number, &series, rest) {
			rest = rest[len(series.Frames):]
			continue
		}
		var f wire.Frame
		var err error
		rest, err = f.Parse(rest, format)
		require.NoError(l.t, err)
		discarded, _, err := s.Receive(l.now, p.Number, &f)
		require.NoError(l.t, err)
		if discarded {
			fate = recovery.Discarded
		}
	}
	return fate
}

func (l *link) settle(s *Set, p *Packet, fate recovery.Fate) {
	for _, ref := range p.Refs {
		s.Settle(l.now, ref, fate)
	}
}

// deliver carries packets over, and their acks back.
func (l *link) deliver(packets ...*Packet) {
	for _, p := range packets {
		l.settle(&l.from, p, l.arrive(&l.to, p))
	}
}

// poll returns an end's events: a message's data, "+a" for Delivered and "-a" for Lost.
func poll(s *Set) (events []string) {
	var ev Reader
	for s.Inbox.Len() > 0 {
		if s.Take(&ev); ev.Kind == Received {
			events = append(events, string(ev.Message))
		} else {
			events = append(events, map[EventKind]string{Delivered: "+", Lost: "-"}[ev.Kind]+string(rune(ev.Tag)))
		}
	}
	return events
}

package replicate_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// A pair is a World and one client, between which a test carries each message.
type pair struct {
	t testing.TB
	*replicate.World
	sender  *replicate.Sender
	replica *replicate.Replica
	view    replicate.View
	budget  int
}

var healthOnly = []replicate.Field{{Name: "health", Bits: 7, Default: 100}}

func newPair(t testing.TB, cfg replicate.Config) *pair {
	world, err := replicate.NewWorld(cfg)
	require.NoError(t, err)
	return (&pair{t: t, World: world}).another(cfg)
}

// another returns a new client of the same World.
func (p *pair) another(cfg replicate.Config) *pair {
	replica, err := replicate.NewReplica(cfg)
	require.NoError(p.t, err)
	return &pair{p.t, p.World, p.NewSender(), replica, replicate.View{All: true}, replicate.Unlimited}
}

// others returns n new clients of the same World.
func (p *pair) others(cfg replicate.Config, n int) (clients []*pair) {
	for range n {
		clients = append(clients, p.another(cfg))
	}
	return clients
}

func (p *pair) set(id uint64, codes ...uint64) {
	if err := p.SetCodes(id, codes); err != nil {
		p.t.Fatal(err)
	}
}

// encode returns copies of the messages of the World's tick.
func (p *pair) encode() (copies []replicate.Message) {
	messages, err := p.sender.Encode(p.view, p.budget)
	require.NoError(p.t, err)
	for _, m := range messages {
		copies = append(copies, replicate.Message{Data: slices.Clone(m.Data), Tag: m.Tag})
	}
	return copies
}

// next commits a tick that takes one message, and returns that.
func (p *pair) next() replicate.Message {
	p.Commit()
	messages := p.encode()
	require.Len(p.t, messages, 1)
	return messages[0]
}

func (p *pair) decode(m replicate.Message) { require.NoError(p.t, p.replica.Decode(m.Data)) }

// deliver decodes and acknowledges messages, and returns their size.
func (p *pair) deliver(messages ...replicate.Message) (bytes int) {
	for _, m := range messages {
		p.decode(m)
		p.sender.Ack(m.Tag)
		bytes += len(m.Data)
	}
	return bytes
}

// sync commits and delivers a tick, and returns its size.
func (p *pair) sync() int {
	p.Commit()
	return p.deliver(p.encode()...)
}

// has returns the client's codes of an entity, or nil.
func (p *pair) has(id uint64) []uint64 {
	s, _ := p.replica.State(id)
	return s.Codes
}

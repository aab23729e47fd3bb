package replicate_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/game/replicate"
)

// playStudied returns all that a client is sent of entities whose columns move in pairs, as drifters' do.
func playStudied(t *testing.T, pairs int) (sent []byte) {
	var fields []replicate.Field
	for i := range pairs {
		for _, f := range drifterFields {
			f.Name += string(rune('a' + i))
			fields = append(fields, f)
		}
	}
	p, random := newPair(t, replicate.Config{Fields: fields}), rand.New(rand.NewPCG(1, uint64(pairs)))
	entities := make([][]uint64, 16)
	for id := range entities {
		entities[id] = slices.Repeat([]uint64{0, 1 << 23}, pairs)
	}
	for range 300 {
		for id, codes := range entities {
			for c := range slices.Chunk(codes, 2) {
				c[1] += random.Uint64N(256) - 128
				c[0] = uint64(uint32(c[0] + 20*(c[1]-1<<23)))
			}
			p.set(uint64(id), codes...)
		}
		p.Commit()
		for _, m := range p.encode() {
			p.deliver(m)
			sent = append(sent, m.Data...)
		}
	}
	assert.NotZero(t, p.sender.Stats().ModelBytes)
	return sent
}

func TestAWorldsMessagesDoNotDependOnWhatOtherWorldsStudy(t *testing.T) {
	var alone, together [4][]byte
	for i := range alone {
		alone[i] = playStudied(t, i+1)
	}
	var worlds sync.WaitGroup
	for i := range together {
		worlds.Go(func() { together[i] = playStudied(t, i+1) })
	}
	worlds.Wait()
	assert.True(t, slices.EqualFunc(alone[:], together[:], slices.Equal))
}

package reliable_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// misroute stands for a load balancer that sends the client's packets to a
// second server with the same key, whenever stray says so.
func (p *pair) misroute(cfg reliable.Config, stray func() bool) (resets *int) {
	twin := p.server(cfg)
	resets = new(int)
	p.Filter(func(pk netsim.Packet) bool {
		switch {
		case pk.To == p.srv.addr() && stray():
			p.inject(p.cli.sock, twin.addr(), pk.Data)
			return false
		case pk.From == twin.addr():
			*resets++
			p.inject(p.srv.sock, pk.To, pk.Data)
			return false
		}
		return true
	})
	return resets
}

func TestPacketsThatStrayToAServerWithTheSameKeyEndNothing(t *testing.T) {
	t.Parallel()
	cfg := reliable.Config{Key: reliable.PrivateKey{1}}
	for name, strays := range map[string]func(packet int) bool{
		"one":           func(packet int) bool { return packet == 1 },
		"a run of ten":  func(packet int) bool { return packet <= 10 },
		"one in twenty": func(packet int) bool { return packet%20 == 0 },
	} {
		for _, link := range []netsim.Link{rtt40, {Delay: 150 * ms, Loss: 0.1}} {
			p := newPair(t, 1, cfg, link)
			packets := 0
			resets := p.misroute(cfg, func() bool { packets++; return strays(packets) })
			stop := p.Every(16*ms, func() { p.say(p.up, 1, nil) })
			p.Advance(20 * time.Second)
			stop()
			require.Positive(t, *resets, name)
			assert.Empty(t, p.cli.take(reliable.Closed), name)
		}
	}
}

func TestAStrayCloseFrameStillReachesTheTrueServer(t *testing.T) {
	t.Parallel()
	cfg := reliable.Config{Key: reliable.PrivateKey{1}}
	p := newPair(t, 1, cfg, rtt40)
	p.Advance(time.Second)
	packets := 0
	p.misroute(cfg, func() bool { packets++; return packets <= 3 })
	p.up.Close(7, "bye")
	assert.Equal(t, &reliable.CloseError{Code: 7, Reason: "bye", Remote: true}, p.await(p.srv, reliable.Closed).Err)
}

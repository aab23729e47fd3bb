package reliable_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/reliable"
)

func TestABackloggedSocketGetsMoreReadersAndLosesNothing(t *testing.T) {
	// A round fits in the socket buffer that an unprivileged process gets.
	const players, trains, train, rounds = 32, 6, 2, 10
	cfg := channels(reliable.UnreliableSequenced)
	cfg.Timeout = hangLimit
	for _, cores := range []int{1, 2, 8, 32} {
		for _, own := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d cores, own socket %v", cores, own), func(t *testing.T) {
				withCores(t, cores)
				before := goleak.IgnoreCurrent()
				t.Cleanup(func() { goleak.VerifyNone(t, before) })
				var srv *reliable.Endpoint
				if own {
					srv = running(t)(reliable.NewServer(openUDP(t, "udp", "127.0.0.1:0"), cfg))
				} else {
					srv = running(t)(reliable.Listen("127.0.0.1:0", cfg))
				}
				ups := make([]*reliable.Conn, players)
				downs := make([]*reliable.Conn, players)
				for i := range players {
					cli := running(t)(reliable.NewClient(openUDP(t, "udp", "127.0.0.1:0"), cfg))
					ups[i], downs[i] = join(t, cli, srv, srv.LocalAddr().String())
				}
				assert.Zero(t, srv.Costs().HelpersStarted, "one reader can keep up")

				next := map[*reliable.Conn]int{}
				for round := 0; round < rounds || cores > 1 && srv.Costs().HelpersStarted == 0; round++ {
					require.Less(t, round, 100*rounds, "no helper was ever called in")
					reliable.WhileLocked(downs, func() { // which stalls the reader
						for n := round * trains * train; n < (round+1)*trains*train; n += train {
							for _, up := range ups {
								for i := range train {
									require.NoError(t, up.Send(0, numbered(n+i, 8)))
									up.Flush()
								}
							}
						}
					})
					for range players * trains * train {
						ev := nextEvent(t, srv, reliable.Message)
						require.Equal(t, next[ev.Conn], numberOf(ev.Data))
						next[ev.Conn]++
					}
				}
				if cores == 1 {
					assert.Zero(t, srv.Costs().HelpersStarted)
				}
			})
		}
	}
}

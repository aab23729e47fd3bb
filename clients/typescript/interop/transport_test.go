package interop

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

var (
	cleanLink = netsim.Link{Delay: 50 * time.Millisecond}
	roughLink = netsim.Link{Delay: 50 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.1, Reorder: 0.05, Duplicate: 0.01, Corrupt: 0.01}
)

// TestTransport plays the TypeScript transport against a Go server in virtual time.
func TestTransport(t *testing.T) {
	t.Parallel()
	puppet := startTransportPuppet(t)
	for _, c := range []struct {
		name string
		run  func(*testing.T, *transportPuppet)
	}{
		{"EveryModeKeepsItsPromiseOnARoughLink", modesKeepTheirPromises},
		{"CreditHoldsTheServerUntilTheGamePolls", creditHoldsTheServer},
		{"ACancelledMessageIsSkipped", cancelledIsSkipped},
		{"AnUploadCanBeCancelled", uploadsAreCancelled},
		{"NumbersWrap", numbersWrap},
		{"EachRefusalHasItsOwnCode", refusalsHaveCodes},
		{"ACloseWaitsForItsMessages", closeWaits},
		{"EachEndIsNamed", endsAreNamed},
		{"AnOutageEndsNoQuietConnection", outageEndsNothing},
		{"ATicketReturnsToItsSeat", ticketReturns},
		{"ANewSocketResendsWhatWasInFlight", newSocketResends},
		{"AnUploadFillsTheLinkAndNotItsQueue", uploadFillsTheLink},
		{"AnUploadOutlastsALongerRoute", longerRoute},
		{"AnUploadOutlastsTCPRepairs", uploadOutlastsRepairs},
		{"ADownloadFillsTheLink", downloadFillsTheLink},
		{"UrgentMessagesAreCopiedOnlyUnderLoss", urgentCopies},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, puppet) })
	}
}

func modesKeepTheirPromises(t *testing.T, puppet *transportPuppet) {
	const rounds = 200
	for seed, maxDatagram := range []int{0, 512} {
		p := newTransportPair(t, puppet, uint64(seed), func(cfg *reliable.Config) { cfg.MaxDatagram = maxDatagram }).connect(roughLink, false)
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var sent [chBulk + 1][]int
		for round := range rounds {
			for channel := range sent {
				// These lie on either side of one and two fragments.
				size := []int{4, 30, 30, 100, 200, 464, 465, 976, 977, 1952, 3000}[random.IntN(11)]
				number := round*len(sent) + channel
				sent[channel] = append(sent[channel], number)
				p.sendUp(channel, number, size)
				p.sendDown(channel, number, size)
			}
			if round == rounds/2 {
				p.sock.Outage(2 * time.Second)
			}
			p.Advance(50 * time.Millisecond)
		}
		p.await(2*time.Minute, func() bool { return len(p.receipts) == rounds*len(sent) && len(p.serverReceipts) == len(p.receipts) })
		p.Advance(time.Second)
		p.requireOpen()
		requirePromises(t, sent, p.atServer, p.receipts)
		requirePromises(t, sent, p.atClient, p.serverReceipts)
	}
}

func requirePromises(t *testing.T, sent [chBulk + 1][]int, arrivals [chBulk + 1][]arrival, receipts map[int]bool) {
	for channel, want := range sent {
		got := numbersOf(arrivals[channel])
		sorted := slices.Compact(slices.Sorted(slices.Values(got)))
		require.Len(t, sorted, len(got), "channel %d repeated a message", channel)
		if channel != chUnordered && channel != chUnreliable {
			require.Equal(t, sorted, got, "channel %d is out of order", channel)
		}
		lossy := channel == chLatest || channel == chUnreliable || channel == chSequenced
		delivered := 0
		for _, number := range want {
			require.True(t, lossy || receipts[number], "message %d was lost", number)
			if receipts[number] {
				delivered++
				require.Contains(t, got, number, "a false receipt")
			}
		}
		require.Positive(t, delivered)
		if channel == chLatest {
			require.True(t, receipts[want[len(want)-1]], "the latest was lost")
		}
	}
}

func creditHoldsTheServer(t *testing.T, puppet *transportPuppet) {
	const count = 100
	p := newTransportPair(t, puppet, 1, func(cfg *reliable.Config) { cfg.Channels[chOrdered].WindowMessages = 3 })
	p.setLink(roughLink)
	p.dial(jsObject{"channels": []jsObject{{"mode": "reliable-ordered", "maxMessage": 3000, "window": 3000}}}, nil, false)
	p.awaitConnected()
	p.do(jsObject{"op": "pause"})
	for n := range count {
		p.sendDown(chOrdered, n, 1000)
	}
	p.Advance(30 * time.Second)
	require.Len(t, p.serverReceipts, 3)
	p.do(jsObject{"op": "resume"})
	for n := range count {
		p.sendUp(chOrdered, n, 1000)
	}
	p.await(2*time.Minute, func() bool { return len(p.atClient[chOrdered]) == count && len(p.atServer[chOrdered]) == count })
}

func cancelledIsSkipped(t *testing.T, puppet *transportPuppet) {
	p := newTransportPair(t, puppet, 1).connect(roughLink, false)
	// Together they exceed the window, so a skip must return its credit.
	for n := range 4 {
		transfer, err := p.conn.SendShared(chBulk, numberedMessage(n, 1<<20), uint64(n))
		require.NoError(t, err)
		p.await(time.Minute, func() bool {
			done, _ := transfer.Progress()
			return done > 0
		})
		transfer.Cancel()
		p.Advance(time.Second)
	}
	p.sendDown(chBulk, 9, 5000)
	p.await(time.Minute, func() bool { return len(p.atClient[chBulk]) > 0 })
	require.Equal(t, []int{9}, numbersOf(p.atClient[chBulk]))
}

func uploadsAreCancelled(t *testing.T, puppet *transportPuppet) {
	for _, channel := range []int{chOrdered, chUnordered, chLatest, chBulk} {
		p := newTransportPair(t, puppet, uint64(channel)).connect(roughLink, false)
		cancel := func(tag int) { p.do(jsObject{"op": "cancel", "channel": channel, "tag": tag}) }
		want := map[int]bool{}
		// Together they exceed the window, so a skip must return its credit.
		const size, count = 1 << 20, 6
		for n := range count {
			p.sendUp(channel, n, size)
			p.await(time.Minute, func() bool {
				done, _ := p.conn.Receiving(channel)
				return done > 0
			})
			cancel(n)
			want[n] = false
			p.await(time.Minute, func() bool {
				_, unfinished := p.conn.Receiving(channel)
				return unfinished == 0
			})
		}
		require.Less(t, p.report.Stats.BytesSent, size)

		// One that waits takes no id, and replaces no other.
		p.sendUp(channel, 10, 5000)
		p.sendUp(channel, 11, 5000)
		cancel(11)
		want[10], want[11] = true, false
		p.do(jsObject{"op": "close"})
		require.False(t, p.awaitEnd().Undelivered)
		p.await(time.Minute, func() bool { return p.serverEnd != nil })
		require.Equal(t, []int{10}, numbersOf(p.atServer[channel]))
		require.Equal(t, want, p.receipts)
	}
}

func numbersWrap(t *testing.T, puppet *transportPuppet) {
	const perTick, count = 500, 66_000
	p := newTransportPair(t, puppet, 1).connect(netsim.Link{Delay: time.Millisecond}, false)
	// A message that is flushed alone takes a packet, if the window has room.
	for n := 0; p.conn.Stats().PacketsReceived < count; {
		for range perTick {
			p.commands = append(p.commands, jsObject{"op": "send", "channel": chOrdered, "data": numberedMessage(n, 4)}, jsObject{"op": "flush"})
			n++
		}
		p.Advance(time.Second / 60)
		p.requireOpen()
	}
	p.sendUp(chUnordered, 1, 4)
	p.await(time.Second, func() bool { return p.receipts[1] })
}

func refusalsHaveCodes(t *testing.T, puppet *transportPuppet) {
	signer := reliable.GenerateTokenSigner()
	p := newTransportPair(t, puppet, 1, func(cfg *reliable.Config) {
		cfg.TokenKeys = []reliable.TokenKey{signer.Public()}
		cfg.Admit = func(r reliable.Request) error {
			if r.Token.User == "mallory" {
				return &reliable.CloseError{Code: 7, Reason: "banned"}
			}
			return nil
		}
	})
	p.setLink(roughLink)
	other := reliable.GenerateKey().Public()
	issue := func(by reliable.TokenSigner, user string, server reliable.PublicKey, life time.Duration) []byte {
		token, err := by.Issue(reliable.Token{User: user, Server: server, Expires: p.Now().Add(life)})
		require.NoError(t, err)
		return token
	}
	good := issue(signer, "ada", p.srv.PublicKey(), time.Hour)
	for _, c := range []struct {
		code    string
		options jsObject
		token   []byte
	}{
		{"server-key", jsObject{"serverKey": other.String()}, good},
		{"protocol", jsObject{"protocol": "other/2"}, good},
		{"channel-mismatch", jsObject{"channels": []jsObject{{"mode": "unreliable"}}}, good},
		{"token-missing", nil, []byte{}},
		{"token-invalid", nil, issue(reliable.GenerateTokenSigner(), "ada", p.srv.PublicKey(), time.Hour)},
		{"token-expired", nil, issue(signer, "ada", p.srv.PublicKey(), -time.Hour)},
		{"token-server", nil, issue(signer, "ada", other, time.Hour)},
		{"game", nil, issue(signer, "mallory", p.srv.PublicKey(), time.Hour)},
	} {
		p.dial(c.options, c.token, false)
		assert.Equal(t, c.code, p.awaitEnd().Code)
		assert.False(t, p.connected)
	}
	assert.Equal(t, &transportEnd{Code: "game", GameCode: 7, Reason: "banned", Remote: true}, p.clientEnd)
	p.dial(nil, good, false)
	p.awaitConnected()
	assert.Equal(t, "ada", p.conn.Token().User)
}

func closeWaits(t *testing.T, puppet *transportPuppet) {
	for seed := range uint64(10) {
		p := newTransportPair(t, puppet, seed)
		p.setLink(roughLink)
		// All of it comes before the handshake is over.
		p.dial(nil, nil, false)
		p.sendUp(chOrdered, 1, 20_000)
		p.do(jsObject{"op": "close", "code": 300, "reason": "adiós"})
		require.Equal(t, transportEnd{Code: "game", GameCode: 300, Reason: "adiós"}, p.awaitEnd())
		p.Advance(time.Second)
		require.True(t, p.receipts[1])
		require.Len(t, p.atServer[chOrdered], 1)
		require.Equal(t, &reliable.CloseError{Code: 300, Reason: "adiós", Remote: true}, p.serverEnd)
	}
}

func endsAreNamed(t *testing.T, puppet *transportPuppet) {
	start := func() *transportPair { return newTransportPair(t, puppet, 1).connect(cleanLink, false) }

	p := start()
	p.sendDown(chOrdered, 1, 50_000)
	p.conn.Close(4, "kicked")
	assert.Equal(t, transportEnd{Code: "game", GameCode: 4, Reason: "kicked", Remote: true}, p.awaitEnd())
	assert.Len(t, p.atClient[chOrdered], 1)
	p.await(200*time.Millisecond, func() bool { return p.serverEnd != nil })

	p = start()
	p.sendUp(chOrdered, 1, 50_000)
	p.do(jsObject{"op": "abort", "code": 5, "reason": "quit"})
	assert.Equal(t, &transportEnd{Code: "game", GameCode: 5, Reason: "quit", Undelivered: true}, p.clientEnd)
	assert.Equal(t, map[int]bool{1: false}, p.receipts)
	p.await(200*time.Millisecond, func() bool { return p.serverEnd != nil })
	assert.ErrorContains(t, p.serverEnd, "quit")

	p = start()
	p.sock.Outage(time.Minute)
	began := p.Now()
	assert.Equal(t, "timeout", p.awaitEnd().Code)
	assert.InDelta(t, 12, p.Now().Sub(began).Seconds(), 2.5)

	p = start()
	require.NoError(t, p.conn.SetTimeout(time.Second))
	p.sock.Outage(3 * time.Second)
	assert.Equal(t, "reset", p.awaitEnd().Code)

	p = newTransportPair(t, puppet, 1, func(cfg *reliable.Config) { cfg.Channels[chOrdered].MaxMessage = 100 })
	p.dial(nil, nil, false)
	p.sendUp(chOrdered, 1, 101)
	assert.Equal(t, "too-large", p.awaitEnd().Code)

	p = newTransportPair(t, puppet, 1, func(cfg *reliable.Config) { cfg.Channels = cfg.Channels[:1] })
	p.dial(nil, nil, false)
	p.sendUp(chBulk, 1, 4)
	assert.Equal(t, "no-channel", p.awaitEnd().Code)
}

func outageEndsNothing(t *testing.T, puppet *transportPuppet) {
	p := newTransportPair(t, puppet, 1).connect(cleanLink, false)
	for quiet := range 12 {
		p.Advance(20*time.Second + time.Duration(quiet)*400*time.Millisecond)
		p.sock.Outage(8 * time.Second)
	}
	p.Advance(time.Minute)
	p.requireOpen()
}

func ticketReturns(t *testing.T, puppet *transportPuppet) {
	ticket := jsObject{"ticket": "gw1-ticket-000102030405060708090a0b0c0d0e0f"}
	p := newTransportPair(t, puppet, 1)
	p.dial(ticket, nil, false)
	p.awaitConnected()
	require.True(t, p.conn.Hold())
	seat := p.conn.Seat()
	p.sock.Outage(20 * time.Second)
	p.Advance(20 * time.Second)
	require.Equal(t, "timeout", p.awaitEnd().Code)
	p.dial(ticket, nil, false)
	p.awaitConnected()
	require.Equal(t, seat, p.conn.Seat())
}

func newSocketResends(t *testing.T, puppet *transportPuppet) {
	p := newTransportPair(t, puppet, 1).connect(cleanLink, true)
	for n := range 6 {
		p.sock.Outage(time.Second)
		p.sendUp(chOrdered, n, 3000)
		p.sendDown(chOrdered, n, 3000)
		p.Advance(time.Second)
		require.NoError(t, p.sock.Rebind(fmt.Sprintf("127.1.0.%d:5000", 3+n)))
		p.do(jsObject{"op": "attach", "lossless": n%2 == 0})
		p.await(100*time.Millisecond, func() bool { return len(p.atServer[chOrdered]) == n+1 })
		p.await(time.Second, func() bool { return len(p.atClient[chOrdered]) == n+1 && p.receipts[n] })
		require.Equal(t, p.sock.LocalAddr().String(), p.conn.RemoteAddr().String())
	}
}

package load

import (
	"context"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A rig is a server on a simulated network, and a plan to load it over 100 ms of round trip.
type rig struct {
	Plan
	up, down netsim.Link
	stop     func() []Status
}

func inBubble(t *testing.T, cfg reliable.Config, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.NewRealTime(1)
		socket, err := network.Listen("10.0.0.1:4000")
		require.NoError(t, err)
		endpoint, err := reliable.NewServer(socket, cfg)
		require.NoError(t, err)

		ctx, cancel := context.WithCancel(t.Context())
		var statuses []Status
		done := make(chan struct{})
		go func() {
			defer close(done)
			assert.NoError(t, Serve(ctx, endpoint, func(s Status) { statuses = append(statuses, s) }))
		}()
		link := netsim.Link{Delay: 50 * time.Millisecond}
		r := &rig{up: link, down: link, stop: func() []Status {
			cancel()
			<-done
			return statuses
		}}
		defer r.stop()
		r.Plan = Plan{Server: "10.0.0.1:4000", Clients: 40, Hz: 20, Size: 32, Duration: 5 * time.Second}
		r.Socket = func() (net.PacketConn, error) {
			s, err := network.Listen("10.0.0.2:0")
			require.NoError(t, err)
			return s, s.SetLinks(r.up, r.down)
		}
		test(t, r)
	})
}

func TestCleanLinkDeliversEverythingAtItsRoundTrip(t *testing.T) {
	inBubble(t, Config(), func(t *testing.T, r *rig) {
		r.Duration = 11 * time.Second
		report, err := Run(t.Context(), r.Plan)
		require.NoError(t, err)
		assert.Equal(t, 40, report.Connected)
		assert.Zero(t, report.Dropped)
		assert.False(t, report.Behind)
		assert.Equal(t, Delivery{Sent: 40 * 20 * 11, Delivered: 1}, report.Inputs)
		assert.Equal(t, 1.0, report.States.Delivered)
		assert.InEpsilon(t, 40*20*11, report.States.Sent, 0.03)
		assert.Equal(t, Percentiles{100, 100, 100}, report.RoundTrip)
		assert.Equal(t, 200.0, report.Connect.P50, "a cookie and a key exchange")
		assert.Positive(t, report.ServerMemory)

		steady := r.stop()[1]
		assert.Equal(t, 40, steady.Clients)
		assert.InEpsilon(t, 2*40*20, steady.Messages, 0.02)
	})
}

func TestLossIsReportedInItsOwnDirection(t *testing.T) {
	inBubble(t, Config(), func(t *testing.T, r *rig) {
		r.up.Loss, r.down.Loss = 0.10, 0.03
		report, err := Run(t.Context(), r.Plan)
		require.NoError(t, err)
		assert.InDelta(t, 0.90, report.Inputs.Delivered, 0.02)
		assert.InDelta(t, 0.97, report.States.Delivered, 0.015)
	})
}

func TestRefusedClientsAreCountedWithTheReason(t *testing.T) {
	cfg := Config()
	cfg.MaxConns = 10
	inBubble(t, cfg, func(t *testing.T, r *rig) {
		report, err := Run(t.Context(), r.Plan)
		require.NoError(t, err)
		assert.Equal(t, 10, report.Connected)
		assert.Zero(t, report.Dropped)
		assert.ErrorIs(t, report.Failure, reliable.ErrServerFull)
		assert.Equal(t, Delivery{Sent: 10 * 20 * 5, Delivered: 1}, report.Inputs)
	})
}

func TestAnotherGamesServerIsNotLoaded(t *testing.T) {
	inBubble(t, reliable.Config{Protocol: "arena/3"}, func(t *testing.T, r *rig) {
		_, err := Run(t.Context(), r.Plan)
		assert.ErrorIs(t, err, reliable.ErrProtocol)
	})
}

func TestRunEndsWhenTheServerGoes(t *testing.T) {
	inBubble(t, Config(), func(t *testing.T, r *rig) {
		r.Duration = time.Hour
		time.AfterFunc(2*time.Second, func() { r.stop() })
		report, err := Run(t.Context(), r.Plan)
		require.NoError(t, err)
		assert.Equal(t, 40, report.Dropped)
		assert.Less(t, report.Inputs.Sent, int64(40*20*2))
	})
}

func TestInterruptedRunStillReports(t *testing.T) {
	inBubble(t, Config(), func(t *testing.T, r *rig) {
		ctx, cancel := context.WithTimeout(t.Context(), 1200*time.Millisecond)
		defer cancel()
		report, err := Run(ctx, r.Plan)
		require.NoError(t, err)
		assert.InEpsilon(t, 40*20, report.Inputs.Sent, 0.05)
		assert.Equal(t, 1.0, report.Inputs.Delivered)
	})
}

func TestEmptiedRoomsServeTheNextCrowd(t *testing.T) {
	inBubble(t, Config(), func(t *testing.T, r *rig) {
		r.Duration = time.Second
		for range 2 {
			report, err := Run(t.Context(), r.Plan)
			require.NoError(t, err)
			assert.Equal(t, Delivery{Sent: 40 * 20, Delivered: 1}, report.Inputs)
			time.Sleep(time.Minute)
		}
	})
}

func TestRunningOutOfSocketsNamesTheWayOut(t *testing.T) {
	_, err := Run(t.Context(), Plan{Clients: 5, Socket: func() (net.PacketConn, error) { return nil, errors.New("none left") }})
	assert.ErrorContains(t, err, "client 1 of 5: none left; each needs a socket")
}

func TestHistogramKeepsThreeDigits(t *testing.T) {
	h := histogram{}
	assert.Zero(t, h.percentiles())
	for i := range time.Duration(200) {
		h.add((i + 1) * 1234 * time.Microsecond)
	}
	assert.Equal(t, Percentiles{P50: 123, P99: 244, Max: 247}, h.percentiles())
}

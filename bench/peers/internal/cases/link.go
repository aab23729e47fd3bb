package cases

import (
	"encoding/binary"
	"fmt"
	"net"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/bench/peers/internal/transport"
	"github.com/gamewire/gamewire/bench/peers/internal/worker"
	"github.com/gamewire/gamewire/netsim"
)

const (
	linkBytes = 5_000_000
	linkDelay = 25 * time.Millisecond

	// linkLimit cuts a download short. Its goodput is then that of the part.
	linkLimit = 10 * time.Second

	probeGap = 20 * time.Millisecond
)

type linkOutcome struct{ mbits, queueMillis float64 }

// linkBulk downloads through a bottleneck, once for every three rounds.
func linkBulk(t trial) (results.Table, error) {
	losses := []float64{0, 0.02}
	table := results.Table{
		Title: "Bulk on a simulated link: 5 MB through 10 Mbit/s, 50 ms round trip, a 100 ms queue",
		Chart: &results.Chart{Axis: "Goodput, Mbit/s (more is better)"},
	}
	for _, loss := range losses {
		table.Chart.Keys = append(table.Chart.Keys, atLoss("mbits", loss))
		table.Columns = append(table.Columns,
			column(atLoss("mbits", loss), fmt.Sprintf("Mbit/s at %g%% loss", 100*loss), 1),
			column(atLoss("queue", loss), "Median queue, ms", 0))
	}
	rounds := make([]results.Rounds, len(t.contenders))
	for i := range rounds {
		rounds[i] = results.Rounds{}
	}
	for round := range uint64(t.rounds+2) / 3 {
		outcomes, err := together(t.contenders, losses, func(contender string, loss float64, seed uint64) (linkOutcome, error) {
			p, err := openPath(contender, netsim.Link{Delay: linkDelay, Rate: 10e6, Queue: 100 * time.Millisecond, Loss: loss}, round<<8|seed)
			if err != nil {
				return linkOutcome{}, err
			}
			return p.download()
		})
		if err != nil {
			return table, err
		}
		for i, r := range rounds {
			for j, loss := range losses {
				r.Add(atLoss("mbits", loss), outcomes[i][j].mbits)
				r.Add(atLoss("queue", loss), outcomes[i][j].queueMillis)
			}
		}
	}
	for i, name := range t.contenders {
		table.Rows = append(table.Rows, rounds[i].Row(name))
	}
	return table, nil
}

// download sends bulk data from the server, and closes the path.
func (p *path) download() (linkOutcome, error) {
	defer p.closeAfter(linkLimit)()
	stopProbing, err := p.probeQueue()
	if err != nil {
		return linkOutcome{}, err
	}
	began := time.Now()
	go func() { _ = worker.Upload(p.server, func(bytes int64) bool { return bytes >= linkBytes }) }()
	bytes, err := worker.Download(p.client)
	span := time.Since(began)
	if span > linkLimit-time.Second/10 {
		span, err = min(span, linkLimit), nil
	}
	return linkOutcome{8 * float64(bytes) / 1e6 / span.Seconds(), results.Median(milliseconds(stopProbing()...))}, err
}

// probeQueue sends tiny datagrams of its own down the link. stop returns how
// long each was queued.
func (p *path) probeQueue() (stop func() []time.Duration, err error) {
	sink, err := transport.Socket()
	if err != nil {
		return nil, err
	}
	began, done := time.Now(), make(chan struct{})
	var waits []time.Duration
	go func() {
		defer close(done)
		forward(sink, func(data []byte, _ net.Addr) {
			waits = append(waits, time.Since(began)-time.Duration(binary.LittleEndian.Uint64(data))-linkDelay)
		})
	}()
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(probeGap):
				_, _ = p.front.WriteTo(binary.LittleEndian.AppendUint64(nil, uint64(time.Since(began))), sink.LocalAddr())
			}
		}
	}()
	return func() []time.Duration {
		_ = sink.Close()
		<-done
		return waits
	}, nil
}

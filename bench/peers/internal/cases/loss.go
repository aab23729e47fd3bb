package cases

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
	"github.com/gamewire/gamewire/netsim"
)

const (
	lossMessageSize = 100
	lossHz          = 60
	lossRound       = 3 * time.Second
	lossSeeds       = 3 // connections for each contender and loss rate

	// lossGrace is how long the last messages are waited for.
	lossGrace = 3 * time.Second
)

type lossOutcome struct {
	latencies []time.Duration
	wireBytes int64
}

func latencyUnderLoss(t trial) (results.Table, error) {
	losses := []float64{0, 0.05, 0.20}
	table := results.Table{
		Title: "Latency under loss: reliable 100-byte messages at 60 Hz, 100 ms round trip, 5 ms jitter",
		Chart: &results.Chart{Axis: "One-way p99, ms (less is better)"},
	}
	for _, loss := range losses {
		table.Chart.Keys = append(table.Chart.Keys, atLoss("p99", loss))
		table.Columns = append(table.Columns,
			column(atLoss("p99", loss), fmt.Sprintf("p99 at %g%% loss, ms", 100*loss), 0),
			column(atLoss("bytes", loss), "Wire bytes a byte", 1))
	}
	count := t.rounds * int(lossRound/time.Second) * lossHz
	outcomes, err := together(t.contenders, slices.Repeat(losses, lossSeeds), func(contender string, loss float64, seed uint64) (lossOutcome, error) {
		p, err := openPath(contender, netsim.Link{Delay: 50 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: loss}, seed)
		if err != nil {
			return lossOutcome{}, err
		}
		return p.stream(count), nil
	})

	for i, name := range t.contenders {
		r := results.Rounds{}
		var notes []string
		for j, loss := range losses {
			var pooled lossOutcome
			for k := j; k < len(outcomes[i]); k += len(losses) {
				pooled.latencies = append(pooled.latencies, outcomes[i][k].latencies...)
				pooled.wireBytes += outcomes[i][k].wireBytes
			}
			sent := lossSeeds * count
			r.Add(atLoss("p99", loss), percentileOfSent(pooled.latencies, sent, 99))
			r.Add(atLoss("bytes", loss), per(pooled.wireBytes, sent*lossMessageSize))
			if missing := sent - len(pooled.latencies); missing > 0 {
				notes = append(notes, fmt.Sprintf("%.1f%% undelivered at %g%% loss", 100*per(missing, sent), 100*loss))
			}
		}
		table.Rows = append(table.Rows, r.Row(name, notes...))
	}
	return table, err
}

// percentileOfSent counts a message that never arrived as infinitely late.
func percentileOfSent(latencies []time.Duration, sent int, p float64) float64 {
	return results.Percentile(append(milliseconds(latencies...), slices.Repeat([]float64{math.Inf(1)}, sent-len(latencies))...), p)
}

// stream sends timed messages from the client, and closes the path.
// One that a blocked write has held up is timed from its tick.
func (p *path) stream(count int) (outcome lossOutcome) {
	const period = time.Second / lossHz
	began, before := time.Now(), p.wireBytes()
	go func() {
		message := make([]byte, lossMessageSize)
		for i := range count {
			sentAt := time.Duration(i) * period
			if wait := sentAt - time.Since(began); wait > 0 {
				time.Sleep(wait)
				sentAt = time.Since(began)
			}
			binary.LittleEndian.PutUint64(message, uint64(sentAt))
			if _, err := p.client.Write(message); err != nil {
				return
			}
		}
	}()
	defer p.closeAfter(time.Duration(count)*period + lossGrace)()

	for message := make([]byte, lossMessageSize); len(outcome.latencies) < count; {
		if _, err := io.ReadFull(p.server, message); err != nil {
			break
		}
		outcome.latencies = append(outcome.latencies, time.Since(began)-time.Duration(binary.LittleEndian.Uint64(message)))
	}
	outcome.wireBytes = p.wireBytes() - before
	return outcome
}

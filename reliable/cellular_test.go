package reliable_test

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// outageGap is the shortest silence of a trace that counts as an outage.
const outageGap = 300 * ms

// cellularLink reads a trace. It also returns when each of its outages ends, and its length.
func cellularLink(t *testing.T, name string, queue time.Duration) (link netsim.Link, outageEnds []time.Duration, length time.Duration) {
	dir := os.Getenv("GAMEWIRE_DATA")
	if dir == "" {
		t.Skip("set GAMEWIRE_DATA to the folder of recordings and link traces")
	}
	file, err := os.Open(filepath.Join(dir, "links", name+".gz"))
	require.NoError(t, err)
	defer file.Close()
	link = netsim.Link{Delay: 25 * ms, Queue: queue}
	link.Trace, err = netsim.ReadTrace(file)
	require.NoError(t, err)

	_, err = file.Seek(0, 0)
	require.NoError(t, err)
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	for lines := bufio.NewScanner(text); lines.Scan(); {
		n, err := strconv.Atoi(lines.Text())
		require.NoError(t, err)
		at := time.Duration(n) * ms
		if at-length >= outageGap {
			outageEnds = append(outageEnds, at)
		}
		length = at
	}
	return link, outageEnds, length
}

func TestAGameAndADownloadSurviveCellularTraces(t *testing.T) {
	for _, name := range []string{"Verizon-LTE-short", "ATT-LTE-driving-2016"} {
		for _, queue := range []time.Duration{100 * ms, 500 * ms, 0} {
			for _, size := range []int{200, 1500} {
				t.Run(fmt.Sprintf("%s,queue=%v,state=%d", name, queue, size), func(t *testing.T) {
					t.Parallel()
					playOnTrace(t, name, queue, size)
				})
			}
		}
	}
}

func playOnTrace(t *testing.T, name string, queue time.Duration, stateSize int) {
	const inputChannel = 2
	down, downEnds, length := cellularLink(t, name+".down", queue)
	up, upEnds, _ := cellularLink(t, name+".up", queue)
	cfg := downloadConfig()
	cfg.Channels = append(cfg.Channels, reliable.Channel{Mode: reliable.ReliableOrdered, Urgent: true})
	p := newPair(t, 1, cfg, netsim.Link{Delay: 25 * ms})
	require.NoError(t, p.cli.sock.SetLinks(up, down))
	start := p.Now()

	type state struct{ sent, arrived time.Duration }
	var states []state
	var latencies []time.Duration
	var chunksSent, chunks, inputsSent, inputs int
	const chunkSize = 32 << 10
	p.Every(50*ms, func() {
		if now := p.Now().Sub(start); now < length+2*time.Second {
			require.NoError(t, p.down.Send(gameChannel, numbered(int(now.Milliseconds()), stateSize)))
			require.NoError(t, p.up.Send(inputChannel, numbered(inputsSent, 32)))
			inputsSent++
			for ; p.down.Stats().Queued < 1<<20; chunksSent++ {
				require.NoError(t, p.down.Send(bulkChannel, numbered(chunksSent, chunkSize)))
			}
		}
		p.srv.Flush()
		p.cli.Flush()
		for ev := range p.srv.Poll() {
			require.Equal(t, reliable.Message, ev.Kind, ev.Err)
			require.Equal(t, inputs, numberOf(ev.Data))
			inputs++
		}
		for ev := range p.cli.Poll() {
			require.Equal(t, reliable.Message, ev.Kind, ev.Err)
			if ev.Channel == bulkChannel {
				require.Equal(t, chunks, numberOf(ev.Data))
				chunks++
				continue
			}
			s := state{time.Duration(numberOf(ev.Data)) * ms, ev.At.Sub(start)}
			states, latencies = append(states, s), append(latencies, s.arrived-s.sent)
		}
	})
	p.Advance(length)
	goodput := float64(chunks) * chunkSize * 8 / mbit / length.Seconds()
	p.Advance(30 * time.Second)
	assert.Equal(t, chunksSent, chunks)
	assert.Equal(t, inputsSent, inputs)

	// Fresh state is from after the outage, and under 250 ms old. Where another outage follows
	// within the second, it is that one's end which counts.
	var worst time.Duration
	for _, end := range append(upEnds, downEnds...) {
		i := 0
		for states[i].sent < end || states[i].arrived-states[i].sent > 250*ms {
			i++
		}
		since := end
		for _, later := range downEnds {
			if later > since && later <= states[i].arrived {
				since = later
			}
		}
		wait := states[i].arrived - since
		assert.LessOrEqual(t, wait, time.Second, "after the outage that ended at %v", end)
		worst = max(worst, wait)
	}
	t.Logf("download %.2f Mbit/s; state p50 %v, p95 %v; fresh at most %v after an outage",
		goodput, percentile(latencies, 50).Round(ms), percentile(latencies, 95).Round(ms), worst.Round(ms))
}

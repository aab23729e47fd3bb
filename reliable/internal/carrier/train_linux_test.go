package carrier

import (
	"bytes"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

func TestTrainsThatArriveWholeAreCutBackIntoTheirDatagrams(t *testing.T) {
	open := func() Carrier {
		s, err := Listen("127.0.0.1:0", Options{Epoch: time.Now(), Server: true})
		require.NoError(t, err)
		hang := time.AfterFunc(time.Minute, func() { _ = s.Close() })
		t.Cleanup(func() {
			hang.Stop()
			_ = s.Close()
		})
		return s
	}
	from, to := open(), open()
	path := wire.Path{Remote: Canonical(to.LocalAddr().(*net.UDPAddr).AddrPort())}

	var batch Batch
	for round := range 6 {
		var sent, got [][]byte
		batch.Reset()
		for i := range 40 {
			size := 1000
			if i == 39 {
				size = 1 + round // a train may end in a shorter one
			}
			sent = append(sent, bytes.Repeat([]byte{byte(40*round + i)}, size))
			batch.Add(sent[i], path)
		}
		require.Zero(t, from.Write(&batch))
		for len(got) < len(sent) {
			datagrams, _, err := to.Read()
			require.NoError(t, err)
			for _, d := range datagrams {
				got = append(got, bytes.Clone(d.Data))
			}
		}
		require.Equal(t, sent, got, "round %d", round)
	}
	assert.Equal(t, maxUDP, to.(*batched).size, "the reader never asked for trains")
}

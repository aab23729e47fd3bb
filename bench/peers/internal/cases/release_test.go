package cases

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bench/peers/internal/results"
)

func TestBenchmarkOutputBecomesRowsInItsOwnUnits(t *testing.T) {
	rows, err := parseBenchmarks(`goos: linux
BenchmarkNetsim/unreliable/16x32B/loss=0-2   1000   4800 ns/op   300.0 ns/message
BenchmarkReplicateRooms/plain   1000   0.25 cores
PASS
`)
	require.NoError(t, err)
	assert.Equal(t, rowFigures{
		"unreliable/16x32B/loss=0": {"ns/op": 4800, "ns/message": 300},
		"plain":                    {"cores": 0.25},
	}, rows)

	_, err = parseBenchmarks("PASS\n")
	assert.ErrorContains(t, err, "no benchmark ran")
}

func TestASoakIsReadFromItsTotals(t *testing.T) {
	rows, err := parseSoak(`    40s       50      1600   99.00%   0.99     60.0        111.0    1111  11.1,    111   1.1
 in all       50      1600   99.91%   0.73     80.5        230.0    1661  20.0,    306   8.9
40000 ticks, 0 disconnects, 0 reports to the referee
`)
	require.NoError(t, err)
	assert.Equal(t, rowFigures{arenaRow: {"cores": 0.73, "resident": 230, "down": 20, "up": 8.9}}, rows)

	_, err = parseSoak("the bots stopped early")
	assert.ErrorContains(t, err, "no totals")
}

func TestTheRatioToTheReleaseIsTakenRoundByRound(t *testing.T) {
	rows := map[string]results.Rounds{}
	for _, round := range [][2]float64{{1, 4}, {6, 8}, {5, 10}} {
		record(rows, rowFigures{"a": {"cores": round[0]}}, "")
		record(rows, rowFigures{"a": {"cores": round[1]}}, "_release")
	}
	compared := compareWithRelease(rows)
	require.Len(t, compared, 1)
	assert.Equal(t, map[string]float64{"cores": 5, "cores_release": 8, "cores_ratio": 0.5}, compared[0].Values)
}

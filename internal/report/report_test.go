package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/gamewire/gamewire/internal/replay"
	"github.com/gamewire/gamewire/internal/report"
)

const markup = `</td><script>alert("x")</script><img src=x>`

var lte = report.Link{Asked: "link lte"}

func result() *replay.Result {
	return &replay.Result{
		Source: "</title>" + markup, Ticks: 200, TicksDecoded: 190, Clients: 1, Hz: 20,
		StateBytesPerTick: 100, WireBytesPerTick: 125,
		Columns: []replay.ColumnCost{{Name: markup, BitsPerTick: 200}, {Name: "a\x1b[2J\n\t\u202eé", BitsPerTick: 400}},
		Samples: []replay.Sample{{End: time.Second, RTTMillis: 100}},
	}
}

func TestTheSummaryGivesRatesAndSharesInPlainText(t *testing.T) {
	var out strings.Builder
	require.NoError(t, report.Summary(&out, result(), lte))
	assert.Contains(t, out.String(), "100.0 bytes a tick, 16.0 kbit/s")
	assert.Contains(t, out.String(), "190 of 200 ticks (95.0%), 0 mismatches")
	assert.Regexp(t, `a\\x1b\[2J\\n\\t\\u202eé +400.0 +50%`, out.String())
	assert.Regexp(t, `\(framing\) +200.0 +25%`, out.String())
}

func TestTheSummaryOfASlowLinkGivesTheRateThatArrived(t *testing.T) {
	r := result()
	r.TooSlow, r.ReceivedKbps, r.WaitMillis = true, 9.1, 1500
	var out strings.Builder
	require.NoError(t, report.Summary(&out, r, report.Link{}))
	assert.Contains(t, out.String(), "125.0 bytes a tick sent, 9.1 kbit/s")
	assert.Contains(t, out.String(), "\n\nWARNING: the link is too slow for the state, so ticks queue (1500 ms on average)")

	out.Reset()
	require.NoError(t, report.Page(&out, r, lte, nil))
	assert.Regexp(t, `</h1>\s*<p class="warning" role="alert">.*too slow`, out.String())
}

func TestTheSummaryFoldsTheCheapColumns(t *testing.T) {
	r := result()
	for i := range 20 {
		r.Columns = append(r.Columns, replay.ColumnCost{Name: fmt.Sprint("c", i), BitsPerTick: 1})
	}
	var out strings.Builder
	require.NoError(t, report.Summary(&out, r, lte))
	assert.Regexp(t, `\(14 others\) +14.0`, out.String())
}

func TestThePageIsSelfContainedAndNamesStayText(t *testing.T) {
	var out strings.Builder
	require.NoError(t, report.Page(&out, result(), report.Link{Asked: markup}, []string{"in.csv: " + markup}))
	page, err := html.Parse(strings.NewReader(out.String()))
	require.NoError(t, err)

	elements, texts := map[string]int{}, map[string]bool{}
	for node := range page.Descendants() {
		if node.Type == html.ElementNode {
			elements[node.Data]++
		} else {
			texts[node.Data] = true
		}
		for _, attr := range node.Attr {
			assert.NotContains(t, []string{"src", "href"}, attr.Key)
		}
	}
	assert.Equal(t, 2*3, elements["svg"])
	assert.Zero(t, elements["script"]+elements["img"])
	assert.True(t, texts[markup])
	assert.True(t, texts["in.csv: "+markup])
}

func TestLongNamesStayWhole(t *testing.T) {
	r := result()
	r.Columns[0].Name = strings.Repeat("front_left_wheel.", 5) + "x"
	var out strings.Builder
	require.NoError(t, report.Summary(&out, r, lte))
	assert.Contains(t, out.String(), r.Columns[0].Name)
}

package results

import (
	"encoding/xml"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRatiosAreTakenRoundByRound(t *testing.T) {
	r := Rounds{}
	r.Compare("ratio", []float64{1, 8, 9}, []float64{2, 16, 3}, Ratio) // the ratio of medians is 8/3
	r.Compare("absent", []float64{1}, nil, Ratio)
	r.Add("infinite", math.Inf(1))
	assert.Equal(t, map[string]float64{"ratio": 0.5}, r.Row("a").Values)
}

func TestPercentilesUseTheNearestRank(t *testing.T) {
	values := []float64{40, 10, 30, 20}
	assert.Equal(t, 25.0, Median(values))
	assert.Equal(t, 20.0, Percentile(values, 50))
	assert.Equal(t, 40.0, Percentile(values, 99))
}

func table(measured int64, costs map[string]float64) Table {
	t := Table{ID: "t", Title: "T", Columns: []Column{{"cost", "Cost", 1}}, Chart: &Chart{Keys: []string{"cost"}}}
	for _, name := range []string{"gamewire", "udp"} {
		if cost, ok := costs[name]; ok {
			t.Rows = append(t.Rows, Row{Name: name, Values: map[string]float64{"cost": cost}, Measured: time.Unix(measured, 0)})
		}
		t.Check(name, "cost", name+"'s cost", AtMost, 2)
	}
	return t
}

func TestMergeReplacesOnlyWhatWasMeasuredAgain(t *testing.T) {
	r := Results{Machine: "M."}
	r.Merge(table(1, map[string]float64{"gamewire": 3, "udp": 4}))
	r.Merge(table(2, map[string]float64{"gamewire": 2}))
	assert.Equal(t, `# Gamewire beside its peers

M.

## Targets

| Case | Measure         | Figure | Target    | Verdict |
|------|-----------------|--------|-----------|---------|
| t    | gamewire's cost | 2.000  | at most 2 | met     |
| t    | udp's cost      | 4.000  | at most 2 | MISSED  |

## T

|          | Cost | Notes               |
|----------|------|---------------------|
| gamewire | 2.0  |                     |
| udp      | 4.0  | from an earlier run |

`, r.Markdown())
}

func TestChartLabelsEachBar(t *testing.T) {
	costs := table(1, map[string]float64{"gamewire": 3.14, "udp": 4.27})
	svg, err := costs.SVG()
	require.NoError(t, err)
	var chart struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &chart))
	assert.Subset(t, chart.Texts, []string{"gamewire", "3.1", "udp", "4.3"})
}

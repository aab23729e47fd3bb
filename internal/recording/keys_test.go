package recording

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysAreThoseNamedOrTheUsualOnes(t *testing.T) {
	for _, c := range []struct {
		header   string
		choice   Choice
		tick, id string
		reported []string
	}{
		{"entity,step,x,y", Choice{}, "step", "entity", []string{`"step" is taken for the tick; --tick`, `"entity" is taken for the id; --id`}},
		{"Run 4\n# Frame\tEntity_ID\tx\ty", Choice{}, "Frame", "Entity_ID", []string{`"Frame" is taken`, `"Entity_ID" is taken`}},
		{"Frame;Player;X;Y", Choice{ID: "player"}, "Frame", "Player", []string{`"Frame" is taken`}},
		{"Frame;Player;X;Y", Choice{Tick: "frame", ID: "PLAYER", Only: []string{"x", "y"}}, "Frame", "Player", nil},
		{"frame,entity,tick,id", Choice{}, "tick", "id", nil},
		{"tick,id,t,who", Choice{Tick: "t", ID: "who"}, "t", "who", nil},
		{"frame,step,x,y", Choice{ID: "step"}, "frame", "step", []string{`"frame" is taken`}},
	} {
		separator := string(c.header[strings.IndexAny(c.header, ",;\t")])
		rows := strings.ReplaceAll("\n1,1,1,1\n2,2,2,2\n", ",", separator)
		r, err := Read(strings.NewReader(c.header+rows), "in.csv", c.choice)
		require.NoError(t, err, c.header)
		assert.Equal(t, []string{c.tick, c.id}, []string{r.Tick.Name, r.ID.Name})
		assert.Len(t, r.State(), 2, c.header)
		require.Len(t, r.Warnings, len(c.reported), c.header)
		for i, want := range c.reported {
			assert.Contains(t, r.Warnings[i], want)
		}
	}
}

func TestDoubtAboutAKeyNamesTheFlags(t *testing.T) {
	for _, c := range []struct {
		header string
		choice Choice
		want   string
	}{
		{"frame,step,id", Choice{}, `in.csv:1: the tick could be any of "frame", "step"`},
		{"tick,entity,entity_id", Choice{}, `the id could be any of "entity", "entity_id"`},
		{"frame,player,x", Choice{}, `no header has the column "id"; this line has "frame", "player", "x"`},
		{"tick,id,x", Choice{Tick: "time"}, `no header has the column "time", which --tick names`},
		{"tick,id,x", Choice{Tick: "x", ID: "X"}, `both name "x"`},
		{"0,1,2", Choice{}, "Give the file a header"},
	} {
		_, err := Read(strings.NewReader(c.header+"\n1,1,1\n"), "in.csv", c.choice)
		assert.ErrorContains(t, err, c.want)
		assert.Regexp(t, `--tick .*--id `, err)
	}
}

func TestANameThatIsNotUTF8IsReported(t *testing.T) {
	r, err := read("tick,id,H\xf6he\n0,1,2\n")
	require.NoError(t, err)
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], "save it as UTF-8")
	_, err = read("tick,id,H\xf6he\n0,1,2\n", "Höhe")
	assert.ErrorContains(t, err, "save it as UTF-8")
}

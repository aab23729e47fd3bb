package replay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/recording"
)

func sceneOf(t *testing.T, text string, p Precision) (*Scene, error) {
	rec, err := recording.Read(strings.NewReader(text), "in.csv", recording.Choice{})
	require.NoError(t, err)
	return NewScene(rec, p)
}

func mustScene(t *testing.T, text string, p Precision) *Scene {
	s, err := sceneOf(t, text, p)
	require.NoError(t, err)
	return s
}

// column is a recording of one entity, whose v takes the given values in turn.
func column(values string) string {
	text := "tick,id,v\n"
	for tick, v := range strings.Fields(values) {
		text += fmt.Sprintf("%d,1,%s\n", tick, v)
	}
	return text
}

// dumped plays a scene over a perfect link.
func dumped(t *testing.T, s *Scene) string {
	var out strings.Builder
	result, err := Run(t.Context(), s, Options{Hz: 20, Clients: 1, Dump: &out})
	require.NoError(t, err)
	require.Zero(t, result.Mismatches)
	require.Equal(t, s.Ticks(), result.TicksDecoded)
	return out.String()
}

func TestColumnsComeBackAsTheFileHasThem(t *testing.T) {
	for values, encoding := range map[string]string{
		"0 0":                          "integer",
		"16777217 -3 9007199254740993": "integer",
		"-9223372036854775808 9223372036854775807 0": "integer",
		"18446744073709551615 7":                     "integer",
		"0.1 -5.48555 771.49207 3e+38 1e-45":         "float32",
		"771.492065 303.125 0.100000001":             "float32",
		"1234.567749 0.100000":                       "float32",
		"0.10000000149011612 2":                      "float32",
		"NaN +Inf -Inf -0 1.5":                       "float32",
		"16777217.0 0.5":                             "steps of 0.1",
		"123456.785 -0.001":                          "steps of 0.001",
		"0.30000000000000004 1":                      "float64",
		"1e+300 1e-300 NaN":                          "float64",
	} {
		s := mustScene(t, column(values), Precision{})
		assert.Equal(t, encoding, s.codecs[0].encoding, values)
		assert.Equal(t, column(values), dumped(t, s))
		assert.Equal(t, encoding != "integer" && encoding != "float32", len(s.Warnings) == 1, values)
	}
}

func TestAStepRoundsToItsMultiples(t *testing.T) {
	for _, c := range []struct {
		step       float64
		from, want string
	}{
		{0.01, "1.234 -0.004 -7.126 5000.999", "1.23 0.00 -7.13 5001.00"},
		{0.25, "10.1 10.2 10.9", "10.00 10.25 11.00"},
		{0.3, "1 -1 0.1", "0.9 -0.9 0.0"},
		{50, "24 26 -130", "0 50 -150"},
		{10, "1 2", "0 0"},
	} {
		s := mustScene(t, column(c.from), Precision{Steps: []Step{{"V", c.step}}})
		assert.Equal(t, column(c.want), dumped(t, s))
	}
}

func TestARotationIsNormalizedAndKeepsItsColumns(t *testing.T) {
	s := mustScene(t, "qw,id,QX,hp,tick,qy,qz\n-1,1,0,5,0,0,0\n0,2,0,6,0,0,0\n0,3,1e200,7,0,0,0\n", Precision{RotationBits: 10})
	assert.Equal(t, "qw,id,QX,hp,tick,qy,qz\n1,1,0,5,0,0,0\n1,2,0,6,0,0,0\n0,3,1,7,0,0,0\n", dumped(t, s))
	require.Len(t, s.Warnings, 1)
	assert.Contains(t, s.Warnings[0], "in.csv:3: qx,qy,qz,qw is not of unit length (2 rows in all)")
}

func TestOddIDsAndEmptyTicksSurvive(t *testing.T) {
	for _, text := range []string{
		"tick,id,v\n-2,-9223372036854775808,1\n-2,-1,2\n-2,9223372036854775807,3\n-1,0,4\n3,-1,5\n",
		"tick,id,v\n0,0,1\n0,18446744073709551615,2\n9000000000000,0,3\n",
		"tick,id\n0,1\n1,2\n",
	} {
		assert.Equal(t, text, dumped(t, mustScene(t, text, Precision{})))
	}
}

func TestDumpedNamesAreNeverFormulas(t *testing.T) {
	s := mustScene(t, "tick,id,=1+1,@a,-b,\"c,d\"\n0,1,-1,2,3,4\n", Precision{})
	assert.Equal(t, "tick,id,'=1+1,'@a,'-b,\"c,d\"\n0,1,-1,2,3,4\n", dumped(t, s))
}

func TestImpossiblePrecisionIsExplained(t *testing.T) {
	const text = "tick,id,x,far,qx,qy,qz,qw\n0,1,1,1e30,0,0,0,1\n1,1,NaN,0,0,0,0,1\n"
	for want, p := range map[string]Precision{
		`--step: "y" is not among the columns played from in.csv: "x", "far"`: {Steps: []Step{{"y", 1}}},
		`"tick" is not among`:          {Steps: []Step{{"tick", 1}}},
		`in.csv:3: column "x" has NaN`: {Steps: []Step{{"x", 1}}},
		"the step is too fine":         {Steps: []Step{{"far", 0.01}}},
		`"qx" already travels as a ro`: {Steps: []Step{{"qx", 0.01}}, RotationBits: 10},
		"--rotation-bits: quantize":    {RotationBits: 21},
	} {
		_, err := sceneOf(t, text, p)
		assert.ErrorContains(t, err, want)
	}
	_, err := sceneOf(t, column("1"), Precision{RotationBits: 10})
	assert.ErrorContains(t, err, "a rotation needs qx, qy, qz and qw")
}

func TestAClientCountsEveryKindOfMismatch(t *testing.T) {
	s := mustScene(t, column("1 2 3 4"), Precision{})
	cfg := replicate.Config{Fields: s.fields}
	world, err := replicate.NewWorld(cfg)
	require.NoError(t, err)
	replica, err := replicate.NewReplica(cfg)
	require.NoError(t, err)
	c, sender := &client{options: &Options{Hz: 20}, scene: s, replica: replica}, world.NewSender()

	for wrong, entities := range []map[uint64]uint64{
		{1: 1},       // right
		{1: 3},       // another value
		{2: 3},       // another id
		{1: 4, 2: 4}, // one too many
		{1: 4},       // past the end
	} {
		world.Clear()
		for id, v := range entities {
			require.NoError(t, world.SetCodes(id, []uint64{v}))
		}
		world.Commit()
		messages, err := sender.Encode(replicate.View{All: true}, replicate.Unlimited)
		require.NoError(t, err)
		c.receive(messages[0].Data, c.start)
		assert.Equal(t, wrong, c.mismatches)
	}
	c.receive(nil, c.start)
	assert.Equal(t, 5, c.mismatches)
	assert.ErrorContains(t, c.firstMismatch, "in.csv:3: the row was sent as codes [2] in snapshot 2, but decoded as [3]")
}

package everytype

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/goback"
	"github.com/gamewire/gamewire/internal/schema/gofront"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

var load = sync.OnceValues(func() (*schema.Schema, error) { return gofront.Load(".") })

func model(t testing.TB, name string) *schema.Struct {
	s, err := load()
	require.NoError(t, err)
	for _, st := range s.Structs {
		if st.Name == name {
			return st
		}
	}
	require.FailNow(t, "no such struct", name)
	return nil
}

func modelOf[T any](t testing.TB) *schema.Struct { return model(t, reflect.TypeFor[T]().Name()) }

// generated is a pointer to any struct of the schema.
type generated[T any] interface {
	*T
	deltaCodec[T]
	wire.Rounded
	Encode(*bitstream.Writer)
	Decode(*bitstream.Reader)
	CopyFrom(*T)
}

func encode(t testing.TB, m interface{ Encode(*bitstream.Writer) }) []byte {
	var w bitstream.Writer
	m.Encode(&w)
	require.NoError(t, w.Err())
	return w.Bytes()
}

func decode(data []byte, m interface{ Decode(*bitstream.Reader) }) error {
	var r bitstream.Reader
	r.Reset(data)
	m.Decode(&r)
	return r.Err()
}

func TestGeneratedCodeIsCurrent(t *testing.T) {
	s, err := load()
	require.NoError(t, err)
	files, err := goback.Generate(s, goback.Options{})
	require.NoError(t, err)
	checkedIn, err := os.ReadFile(schema.GoFile)
	require.NoError(t, err)
	assert.True(t, string(files[0].Data) == strings.ReplaceAll(string(checkedIn), "\r\n", "\n"), "run go generate")
}

func TestFieldsArePackedInOrderWithNothingBetween(t *testing.T) {
	// 2 bits, three times 16, and a clear bit for the default.
	want := uint64(2) | 20000<<2 | 20015<<18 | 40000<<34
	shot := Shot{Barrel: 2, Origin: [3]float32{0, 1.5, 2000}, Health: 100}
	assert.Equal(t, binary.LittleEndian.AppendUint64(nil, want)[:7], encode(t, &shot))
	shot.Health = 37
	assert.Equal(t, binary.LittleEndian.AppendUint64(nil, want|1<<50|37<<51), encode(t, &shot))
	assert.Equal(t, 8, ShotMaxBytes)

	assert.Equal(t, []byte{2}, encode(t, &Receipt{Status: NotFound}), "an enum is an index")
	assert.Empty(t, encode(t, new(Ping)))
}

func TestDirectivesReachTheMessageTypes(t *testing.T) {
	var _ message.Request[Receipt] = new(Buy)
	shot, buy := new(Shot).WireType(), new(Buy).WireType()
	assert.Equal(t, message.Type{Name: "Shot", ID: 1, Channel: 1, Direction: message.ToServer, MaxBytes: 8, Layout: shot.Layout}, *shot)
	assert.Same(t, new(Receipt).WireType(), buy.Reply)
	assert.EqualValues(t, uint32(4_000_000_000), buy.ID)
	for id, m := range map[uint32]message.Message{0: new(Archive), 2: new(Everything), 3: new(Ping), 4: new(Receipt)} {
		assert.Equal(t, id, m.WireType().ID, "free ids go by name")
	}
}

func TestRandomValuesSurviveInAReusedStruct(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(1, 1)), model(t, "Everything")
	var sent, got Everything
	for range 2000 {
		sample.Fill(rng, s, &sent)
		data := encode(t, &sent)
		require.LessOrEqual(t, len(data), EverythingMaxBytes)
		require.NoError(t, decode(data, &got))
		require.True(t, got.Equal(&sent))
		require.Equal(t, sent.Integers, got.Integers)
		require.Equal(t, sent.Groups.Name, got.Groups.Name)
		require.Equal(t, sent.Groups.Target, got.Groups.Target)
		require.Equal(t, data, encode(t, &got))
	}
}

func TestEqualMeansEncodedAlike(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	s := model(t, "Everything")
	var a, b Everything
	outcomes := map[bool]int{}
	for range 10 {
		sample.Fill(rng, s, &a)
		for _, part := range s.Fields {
			for _, f := range part.Type.Struct.Fields {
				// Change at most one field, so that no other can hide it.
				one := &schema.Struct{Fields: []*schema.Field{f}}
				b.CopyFrom(&a)
				sample.Fill(rng, one, reflect.ValueOf(&b).Elem().FieldByName(part.Name).Addr().Interface())
				alike := bytes.Equal(encode(t, &a), encode(t, &b))
				require.Equal(t, alike, a.Equal(&b), f.Name)
				require.Equal(t, alike, b.Equal(&a), f.Name)
				outcomes[alike]++
			}
		}
	}
	assert.Greater(t, min(outcomes[true], outcomes[false]), 50)
}

func TestWorstCaseSizeIsReached(t *testing.T) {
	var w bitstream.Writer
	(&Item{Wear: 1, Notes: "sixsix"}).Encode(&w)
	assert.Equal(t, 6+(1+7)+(3+48), w.Len())
	assert.Equal(t, w.Len(), model(t, "Item").MaxBits)

	w.Reset(nil)
	(&Integers{
		High: 4e9, Huge: 1, Constant: 7, Level: 1, Status: OK,
		VarI16: math.MinInt16, VarI64: math.MinInt64, VarU32: math.MaxUint32, VarU64: math.MaxUint64,
	}).Encode(&w)
	require.NoError(t, w.Err())
	assert.Equal(t, w.Len(), model(t, "Integers").MaxBits)
}

func TestAnAbsentFieldDecodesAsItsDefaultOverAnyValue(t *testing.T) {
	var shot Shot
	for _, health := range []uint8{37, 100} {
		require.NoError(t, decode(encode(t, &Shot{Health: health}), &shot))
		assert.Equal(t, health, shot.Health)
	}

	var got Defaults
	sample.Fill(rand.New(rand.NewPCG(3, 3)), model(t, "Defaults"), &got)
	allAbsent := []byte{1, 0, 0}
	require.NoError(t, decode(allAbsent, &got))
	assert.Equal(t, Defaults{
		Alive: true, Health: 100, Debt: -5, All: math.MaxUint64, Count: 300, Team: Blue, Status: OK, Buttons: Jump | Fire,
		Perks: Unique, Scale: 0.1, Gravity: -9.81, Volume: 0.7, Heading: 270, Size: [2]float32{1, 2.5},
		Up: [3]float32{0, 1, 0}, Facing: [4]float32{3: 1}, Motto: `héllo, "w" \u000a*/`,
	}, got)
	assert.Equal(t, allAbsent, encode(t, &got))
}

func TestEncodeRefusesWhatAFieldCannotCarry(t *testing.T) {
	var valid Everything
	sample.Fill(rand.New(rand.NewPCG(4, 4)), model(t, "Everything"), &valid)
	for name, spoil := range map[string]func(*Everything){
		"above a range":       func(m *Everything) { m.Integers.Percent = 101 },
		"below whole bits":    func(m *Everything) { m.Integers.Nibble = -1 },
		"beyond int64":        func(m *Everything) { m.Integers.Huge = math.MaxUint64 },
		"not a member":        func(m *Everything) { m.Integers.Team = 3 },
		"between members":     func(m *Everything) { m.Integers.Status = 201 },
		"above the flags":     func(m *Everything) { m.Integers.Buttons = 8 },
		"between flags":       func(m *Everything) { m.Integers.Perks = 4 },
		"beside a default":    func(m *Everything) { m.Defaults.Health = 101 },
		"a long string":       func(m *Everything) { m.Groups.Name = strings.Repeat("é", 51) },
		"half a character":    func(m *Everything) { m.Groups.Name = "é"[:1] },
		"long bytes":          func(m *Everything) { m.Groups.Blob = make([]byte, 71) },
		"a long list":         func(m *Everything) { m.Groups.Votes = make([]bool, 10) },
		"an optional's value": func(m *Everything) { m.Groups.Worn = wire.Some(Item{Kind: 41}) },
	} {
		var m Everything
		m.CopyFrom(&valid)
		spoil(&m)
		var whole, delta bitstream.Writer
		m.Encode(&whole)
		m.EncodeDelta(&delta, &valid)
		assert.ErrorIs(t, whole.Err(), bitstream.ErrRange, name)
		assert.ErrorIs(t, delta.Err(), bitstream.ErrRange, name)
	}
}

func TestDecodeRefusesEveryTruncation(t *testing.T) {
	var m Everything
	sample.Fill(rand.New(rand.NewPCG(5, 5)), model(t, "Everything"), &m)
	data := encode(t, &m)
	for n := range data {
		require.ErrorIs(t, decode(data[:n], &m), bitstream.ErrTruncated, n)
	}
}

func TestAReusedValueAllocatesNothing(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(6, 6)), model(t, "Everything")
	var sent, base, got Everything
	var w bitstream.Writer
	var r bitstream.Reader
	for range 20 {
		sample.Fill(rng, s, &sent)
		sample.Fill(rng, s, &base)
		require.Zero(t, testing.AllocsPerRun(3, func() {
			w.Reset(w.Bytes())
			sent.Encode(&w)
			sent.EncodeDelta(&w, &base)
			r.Reset(w.Bytes())
			got.Decode(&r)
			got.DecodeDelta(&r, &base)
			got.CopyFrom(&sent)
		}))
		require.NoError(t, r.Err())
	}
}

func TestListsAndOptionalsKeepTheirMemoryWhileEmpty(t *testing.T) {
	full := encode(t, &Groups{Rows: [][]int16{{1, 2}, {3}}, Blob: []byte("abc"), Extra: wire.Some([]byte("de"))})
	empty := encode(t, new(Groups))
	var got Groups
	var r bitstream.Reader
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		for _, data := range [][]byte{empty, full} {
			r.Reset(data)
			got.Decode(&r)
		}
	}))
	assert.Equal(t, [][]int16{{1, 2}, {3}}, got.Rows)
}

func TestFieldsThatAreNotSentAreLeftAlone(t *testing.T) {
	got := Everything{Named: Named{Cache: map[int]int{1: 2}}}
	got.CopyFrom(new(Everything))
	require.NoError(t, decode(encode(t, new(Named)), &got.Named))
	assert.Equal(t, map[int]int{1: 2}, got.Named.Cache)
}

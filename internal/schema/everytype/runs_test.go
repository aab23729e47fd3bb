package everytype

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/game/wire"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/goback"
	"github.com/gamewire/gamewire/internal/schema/gofront"
	"github.com/gamewire/gamewire/internal/schema/packed"
	"github.com/gamewire/gamewire/internal/schema/sample"
)

// Generated code joins fields into words, and folds their ranges into constants.
// These tests hold it to what the general calls do.

const packedDir = "../packed"

var loadPacked = sync.OnceValues(func() (*schema.Schema, error) { return gofront.Load(packedDir) })

// A subject is a value that a test fills again and again.
type subject struct {
	*rand.Rand
	ptr interface {
		wire.Rounded
		Encode(*bitstream.Writer)
		Decode(*bitstream.Reader)
	}
	model *schema.Type
	value reflect.Value
}

func eachSubject(t *testing.T, test func(*testing.T, subject)) {
	others, err := loadPacked()
	require.NoError(t, err)
	for _, s := range []subject{
		{ptr: new(packed.Car)}, {ptr: new(packed.Lap)}, {ptr: new(packed.Wheel)}, {ptr: new(Shot)}, {ptr: new(Integers)},
		{ptr: new(Floats)}, {ptr: new(Defaults)}, {ptr: new(Groups)}, {ptr: new(Named)}, {ptr: new(Avatar)},
	} {
		s.Rand = rand.New(rand.NewPCG(7, 7))
		s.value = reflect.ValueOf(s.ptr).Elem()
		s.model = &schema.Type{Kind: schema.Nested}
		name := s.value.Type().Name()
		if i := slices.IndexFunc(others.Structs, func(st *schema.Struct) bool { return st.Name == name }); i >= 0 {
			s.model.Struct = others.Structs[i]
		} else {
			s.model.Struct = model(t, name)
		}
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

// eachLeaf visits the leaves that v holds at the moment.
func eachLeaf(t *schema.Type, v reflect.Value, visit func(*schema.Type, reflect.Value)) {
	switch t = spelledOut(t); t.Kind {
	case schema.Nested:
		for _, f := range t.Struct.Fields {
			eachLeaf(f.Type, v.FieldByName(f.Name), visit)
		}
	case schema.Array, schema.List:
		for _, item := range v.Seq2() {
			eachLeaf(t.Elem, item, visit)
		}
	case schema.Optional:
		if inner, present := content(v); present {
			eachLeaf(t.Elem, inner, visit)
		}
	default:
		visit(t, v)
	}
}

// fill makes a value that can be sent. Package sample gives NaN, infinities and
// halves of steps, and this adds the edges of ranges and turns, and ties of rotations.
func (s subject) fill() {
	sample.Fill(s.Rand, s.model.Struct, s.ptr)
	eachLeaf(s.model, s.value, func(t *schema.Type, v reflect.Value) {
		switch {
		case s.IntN(3) > 0:
		case t.Kind == schema.Quantized:
			s.setNear(v, s.oneOf(t.Scale.Lo, t.Scale.Hi, t.Scale.Hi-t.Scale.Step/2))
		case t.Kind == schema.Angle:
			half := math.Ldexp(t.Turn, -t.Bits-1)
			s.setNear(v, s.oneOf(1, -1)*s.oneOf(0, half, t.Turn-half, t.Turn))
		case t.Kind == schema.Rotation:
			for range 4 {
				s.setNear(v.Index(s.IntN(4)), s.oneOf(2, -2))
			}
		}
	})
}

func (s subject) oneOf(choices ...float64) float64 { return choices[s.IntN(len(choices))] }

// setNear sets a float to x or to a neighbour.
func (s subject) setNear(v reflect.Value, x float64) {
	towards := x + s.oneOf(-1e9, 0, 1e9)
	if v.Kind() == reflect.Float32 {
		v.SetFloat(float64(math.Nextafter32(float32(x), float32(towards))))
	} else {
		v.SetFloat(math.Nextafter(x, towards))
	}
}

// spoil changes about one integer, often to what its field cannot carry.
func (s subject) spoil() {
	var integers []reflect.Value
	eachLeaf(s.model, s.value, func(_ *schema.Type, v reflect.Value) {
		if v.CanInt() || v.CanUint() {
			integers = append(integers, v)
		}
	})
	for _, v := range integers {
		by := []int64{1, -1, s.Int64()}[s.IntN(3)]
		switch {
		case s.IntN(len(integers)) > 0:
		case v.CanInt():
			v.SetInt(v.Int() + by)
		default:
			v.SetUint(v.Uint() + uint64(by))
		}
	}
}

// outcome is an error's text, less any that names a Go type, which the second codec does not have.
func outcome(err error) string {
	text, _, _ := strings.Cut(fmt.Sprint(err), " is not a member")
	if strings.Contains(text, "does not fit in") && !strings.Contains(text, " bits") {
		text, _, _ = strings.Cut(text, bitstream.ErrRange.Error())
		text += bitstream.ErrRange.Error()
	}
	return text
}

var errEarlier = errors.New("an earlier error")

func TestRunsWriteWhatTheGeneralCallsDo(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject) {
		for i := range 400 {
			if s.fill(); i%2 == 0 {
				s.spoil()
			}
			var got bitstream.Writer
			got.SetVersion(s.IntN(4))
			got.WriteBits(0, s.IntN(64))
			if i%25 == 0 {
				got.Fail(errEarlier)
			}
			want := got
			s.ptr.Encode(&got)
			writeGenerally(&want, s.model, s.value)
			require.Equal(t, outcome(want.Err()), outcome(got.Err()), "%+v", s.ptr)
			require.Equal(t, want.Len(), got.Len(), "%+v", s.ptr)
			require.Equal(t, want.Bytes(), got.Bytes(), "%+v", s.ptr)
		}
	})
}

// damage cuts data short, sets a stretch of its bits, flips one, or leaves it whole.
func (s subject) damage(data []byte) []byte {
	at := s.IntN(8 * len(data))
	switch s.IntN(4) {
	case 0:
		return slices.Clip(data[:at/8])
	case 1:
		for _, i := range s.Perm(min(1+s.IntN(40), 8*len(data)-at)) {
			data[(at+i)/8] |= 1 << ((at + i) % 8)
		}
	case 2:
		data[at/8] ^= 1 << (at % 8)
	}
	return data
}

func TestRunsReadWhatTheGeneralCallsDoEvenAfterAnError(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject) {
		outcomes := map[bool]int{}
		for i := range 600 {
			version, skipped := s.IntN(4), s.IntN(16)
			var w bitstream.Writer
			w.SetVersion(version)
			w.WriteBits(0, skipped)
			s.fill()
			s.ptr.Encode(&w)
			require.NoError(t, w.Err())
			data := s.damage(w.Bytes())

			var got bitstream.Reader
			got.Reset(data)
			got.SetVersion(version)
			got.ReadBits(skipped)
			if i%25 == 0 {
				got.Fail(errEarlier)
			}
			want := got
			s.fill() // so that a field which is not overwritten shows
			s.ptr.Decode(&got)
			require.True(t, readsAs(&want, s.model, s.value), "%x: %+v", data, s.ptr)
			require.Equal(t, outcome(want.Err()), outcome(got.Err()), "%x", data)
			require.Equal(t, want.Pos(), got.Pos(), "%x", data)
			outcomes[got.Err() == nil]++
		}
		assert.Positive(t, min(outcomes[true], outcomes[false]))
	})
}

func TestRoundingAndCodesGiveWhatTheGeneralCallsRead(t *testing.T) {
	eachSubject(t, func(t *testing.T, s subject) {
		for range 200 {
			s.fill()
			var w bitstream.Writer
			writeGenerally(&w, s.model, s.value)
			requireAsRead := func(v reflect.Value) {
				var r bitstream.Reader
				r.Reset(w.Bytes())
				require.True(t, readsAs(&r, s.model, v), "%+v", v)
			}
			if entity, ok := s.ptr.(replicate.Entity); ok {
				other := reflect.New(s.value.Type())
				other.Interface().(replicate.Entity).SetCodes(entity.AppendCodes(nil))
				requireAsRead(other.Elem())
			}
			s.ptr.WireRound()
			requireAsRead(s.value)
		}
	})
}

func TestPackedCodeIsCurrent(t *testing.T) {
	s, err := loadPacked()
	require.NoError(t, err)
	files, err := goback.Generate(s, goback.Options{})
	require.NoError(t, err)
	checkedIn, err := os.ReadFile(filepath.Join(packedDir, schema.GoFile))
	require.NoError(t, err)
	assert.True(t, string(files[0].Data) == strings.ReplaceAll(string(checkedIn), "\r\n", "\n"), "run go generate")
}

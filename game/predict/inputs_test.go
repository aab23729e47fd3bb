package predict_test

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/game/predict"
)

// The examples of docs/latency-format.md.
const (
	goldenInputs = "ac02" + "03aabb" + "00" + "01" + "02cc"
	goldenTimed  = "ac02" + "00f403" + "03aabb05" + "0003" + "0102" + "02cc00"
	goldenAck    = "ac02" + "03" + "b442"
)

func unhex(s string) []byte { return must(hex.DecodeString(s)) }

func drain(b *predict.Buffer) (inputs []string) {
	for input, ok := b.Next(at(8500 * time.Microsecond)); ok; input, ok = b.Next(at(0)) {
		inputs = append(inputs, hex.EncodeToString(input))
	}
	return inputs
}

func TestInputsMatchTheFormat(t *testing.T) {
	sender := must(predict.NewSender(predict.Config{}, period))
	for range 299 {
		require.NoError(t, sender.Ack(predict.Ack{Applied: must(sender.Add(nil))}))
	}
	inputs := []string{"aabb", "aabb", "", "cc"}
	for _, input := range inputs {
		must(sender.Add(unhex(input)))
	}
	assert.Equal(t, goldenInputs, hex.EncodeToString(sender.Append(nil)))

	buffer := must(predict.NewBuffer(predict.Config{}))
	require.NoError(t, buffer.Receive(unhex(goldenInputs), at(0)))
	assert.Equal(t, inputs, drain(buffer))
	assert.Equal(t, predict.Ack{Applied: 303}, buffer.Ack())
}

func TestTimedInputsMatchTheFormat(t *testing.T) {
	sender := must(predict.NewSender(predict.Config{}, period))
	sender.Due(at(0))
	for range 299 {
		require.NoError(t, sender.Ack(predict.Ack{Applied: must(sender.Add(nil))}))
	}
	inputs := []string{"aabb", "aabb", "", "cc"}
	for i, age := range []time.Duration{50 * ms, 30 * ms, 20 * ms, 0} {
		sender.Due(at(5*time.Second - age))
		must(sender.Add(unhex(inputs[i])))
	}
	assert.Equal(t, goldenTimed, hex.EncodeToString(sender.Append(nil)))

	buffer := must(predict.NewBuffer(predict.Config{}))
	require.NoError(t, buffer.Receive(unhex(goldenTimed), at(0)))
	assert.Equal(t, inputs, drain(buffer))
}

func TestAckMatchesTheFormat(t *testing.T) {
	want := predict.Ack{Applied: 300, Queued: 3, Wait: 8500 * time.Microsecond}
	var w bitstream.Writer
	want.Write(&w)
	assert.Equal(t, goldenAck, hex.EncodeToString(w.Bytes()))
	assert.Equal(t, want, must(readAck(unhex(goldenAck))))

	for _, bad := range []string{"", "0000", "00810800", "0000818ece1c", "808080808080400000"} {
		got, err := readAck(unhex(bad))
		assert.Error(t, err, bad)
		assert.Zero(t, got, bad)
	}
	predict.Ack{Queued: -1}.Write(&w)
	assert.ErrorIs(t, w.Err(), predict.ErrMalformed)
}

func readAck(data []byte) (ack predict.Ack, err error) {
	var r bitstream.Reader
	r.Reset(data)
	ack.Read(&r)
	return ack, r.Err()
}

func TestABadMessageLeavesTheBufferAsItWas(t *testing.T) {
	buffer := must(predict.NewBuffer(predict.Config{MaxInput: 2}))
	for _, bad := range []string{"", "00", "8100", "0100", "0100000000", "01000002aa", "0100808080808002", "0102aa03bb", "0102aa80", "ffffffffffff3f0101", "0101" + strings.Repeat("00", 1024)} {
		assert.ErrorIs(t, buffer.Receive(unhex(bad), at(0)), predict.ErrMalformed, bad)
	}
	assert.ErrorIs(t, buffer.Receive(unhex("0102aa04aabbcc"), at(0)), predict.ErrTooLarge)
	assert.Zero(t, buffer.Ack())
	assert.Zero(t, buffer.Stats())
}

func TestAFloodGetsOneInputATickAndIsCounted(t *testing.T) {
	buffer := must(predict.NewBuffer(predict.Config{}))
	cheat := must(predict.NewSender(predict.Config{Window: 1024}, period))
	for tick := range 100 {
		for range 10 {
			must(cheat.Add([]byte{byte(cheat.Pending())}))
		}
		require.NoError(t, buffer.Receive(cheat.Append(nil), at(0)))
		input, _ := buffer.Next(at(0))
		require.Equal(t, []byte{byte(tick)}, input)
	}
	// Ten come each tick and the window moves by one, so only the first 71 fit at once.
	assert.Equal(t, predict.Stats{Applied: 100, Excess: 929}, buffer.Stats())
}

func TestTheLastAckOfAReplacedBufferPutsNoBlameOnTheSender(t *testing.T) {
	cfg := predict.Config{Window: 4}
	sender := must(predict.NewSender(cfg, period))
	fill := func(ack predict.Ack) []byte {
		require.NoError(t, sender.Ack(ack))
		for sender.Pending() < cfg.Window {
			must(sender.Add(nil))
		}
		return sender.Append(nil)
	}
	fill(predict.Ack{})
	buffer := must(predict.NewBuffer(cfg))
	require.NoError(t, buffer.Receive(fill(predict.Ack{Applied: 4}), at(0)))
	require.NoError(t, buffer.Receive(fill(predict.Ack{Applied: 8}), at(0)))
	assert.Zero(t, buffer.Stats().Excess)

	require.NoError(t, buffer.Receive(fill(predict.Ack{Applied: 12}), at(0)))
	assert.EqualValues(t, 4, buffer.Stats().Excess, "no Buffer can have applied those")
}

func TestAnInputOutlivesLaterMessages(t *testing.T) {
	buffer := must(predict.NewBuffer(predict.Config{Window: 1}))
	require.NoError(t, buffer.Receive(unhex("0102aa"), at(0)))
	input, _ := buffer.Next(at(0))
	require.NoError(t, buffer.Receive(unhex("0202bb"), at(0)))
	assert.Equal(t, unhex("aa"), input)
}

func TestSenderRepeatsUntilReceivedAndStopsAtTheWindow(t *testing.T) {
	sender := must(predict.NewSender(predict.Config{Window: 2, MaxInput: 1}, period))
	_, err := sender.Add([]byte{1, 2})
	require.ErrorIs(t, err, predict.ErrTooLarge)
	must(sender.Add([]byte{0xaa}))
	must(sender.Add([]byte{0xbb}))
	_, err = sender.Add(nil)
	require.ErrorIs(t, err, predict.ErrWindowFull)
	require.ErrorIs(t, sender.Ack(predict.Ack{Applied: 2, Queued: 1}), predict.ErrMalformed)
	assert.Equal(t, unhex("0102aa02bb"), sender.Append(nil))

	assert.False(t, sender.Ready())
	assert.Zero(t, sender.Due(at(0)))
	assert.True(t, sender.Ready(), "a tick has passed")

	require.NoError(t, sender.Ack(predict.Ack{Queued: 1}))
	require.NoError(t, sender.Ack(predict.Ack{}))
	assert.Equal(t, unhex("02"+"0000"+"02bb00"), sender.Append(nil))
	assert.Equal(t, 2, sender.Pending())
}

func TestSlowFramesAreMadeUpForButNotAHitch(t *testing.T) {
	sender := must(predict.NewSender(predict.Config{}, 10*ms))
	assert.Equal(t, 1, sender.Due(at(0)))
	assert.Equal(t, 0, sender.Due(at(9*ms)))
	assert.Equal(t, 3, sender.Due(at(34*ms)))
	assert.InDelta(t, 0.4, sender.Fraction(at(34*ms)), 1e-9)
	assert.Equal(t, 1, sender.Due(at(5*time.Second)))
}

func TestABadConfigIsRefusedByName(t *testing.T) {
	_, err := predict.NewBuffer(predict.Config{Window: 1025})
	assert.ErrorContains(t, err, "Window")
	_, err = predict.NewSender(predict.Config{MaxInput: -1}, period)
	assert.ErrorContains(t, err, "MaxInput")
	_, err = predict.NewBuffer(predict.Config{MaxAge: -1})
	assert.ErrorContains(t, err, "MaxAge")
	_, err = predict.NewSender(predict.Config{}, 0)
	assert.ErrorContains(t, err, "period")
	_, err = predict.NewPredictor[int, int](predict.Config{}, 0, nil, nil)
	assert.ErrorContains(t, err, "step")
}

func FuzzInputsAndAcks(f *testing.F) {
	f.Add(unhex(goldenInputs), unhex(goldenAck))
	f.Add(unhex("0102aa0000000000"), unhex("0302bb0000"))
	f.Add(unhex(goldenTimed), unhex("b00200000100"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		cfg := predict.Config{Window: 4, MaxInput: 8}
		buffer, sender := must(predict.NewBuffer(cfg)), must(predict.NewSender(cfg, period))
		must(sender.Add(nil))
		for _, data := range [][]byte{first, second} {
			before := buffer.Ack()
			if buffer.Receive(data, at(0)) != nil {
				require.Equal(t, before, buffer.Ack())
			}
			require.LessOrEqual(t, buffer.Ack().Queued, cfg.Window)
			input, _ := buffer.Next(at(0))
			require.LessOrEqual(t, len(input), cfg.MaxInput)
			require.GreaterOrEqual(t, buffer.Ack().Applied, before.Applied)

			if ack, err := readAck(data); err == nil {
				var w bitstream.Writer
				ack.Write(&w)
				require.Equal(t, data[:len(w.Bytes())], w.Bytes())
				_ = sender.Ack(ack) // refused or not, it must leave the Sender sound
				require.Contains(t, []int{0, 1}, sender.Pending())
			}
		}
	})
}

func TestAZeroSenderSaysSoAndDoesNotSpin(t *testing.T) {
	assert.PanicsWithValue(t, "predict: a Sender must come from NewSender", func() { new(predict.Sender).Due(time.Unix(1, 0)) })
}

func TestInputsOfAnySizeComeOutWholeHoweverManyWait(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sender := must(predict.NewSender(predict.Config{}, period))
	buffer := must(predict.NewBuffer(predict.Config{}))
	var waiting [][]byte
	var lent, want []byte
	for step := range 20_000 {
		if filling := step/500%2 == 0; filling == (rng.IntN(4) > 0) && sender.Pending() < 64 {
			input := bytes.Repeat([]byte{byte(step)}, rng.IntN(257))
			must(sender.Add(input))
			waiting = append(waiting, input)
			require.NoError(t, buffer.Receive(sender.Append(nil), at(0)))
		} else {
			var ok bool
			lent, ok = buffer.Next(at(0))
			require.Equal(t, len(waiting) > 0, ok)
			if want = nil; ok {
				want, waiting = waiting[0], waiting[1:]
			}
		}
		require.Equal(t, want, lent)
		require.NoError(t, sender.Ack(buffer.Ack()))
	}
}

package lockstep_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/lockstep"
)

// hello is that of one of three players, with a Seed of 5 and otherwise the defaults.
func hello(player int) string { return fmt.Sprintf("01 01 03 %02x 05 8084af5f 02 00 8020", player) }

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return data
}

// The bytes are worked out from docs/lockstep-format.md.
func TestEachKindOfMessageIsAsDocumented(t *testing.T) {
	var sent [][]byte
	s, err := lockstep.NewSession(lockstep.Config{Players: 3, Seed: 5, Send: func(to int, data []byte) error {
		if to == b {
			sent = append(sent, bytes.Clone(data))
		}
		return nil
	}}, stepper(func(turn *lockstep.Turn) {
		turn.Rand.Uint32()
		turn.Check(300, []byte("abc"))
	}))
	require.NoError(t, err)
	expect := func(at time.Duration, messages ...string) {
		t.Helper()
		require.NoError(t, s.Update(epoch.Add(at)))
		var want [][]byte
		for _, m := range messages {
			want = append(want, unhex(t, m))
		}
		require.Equal(t, want, sent)
		sent = nil
	}
	receive := func(from int, messages ...string) {
		for _, m := range messages {
			require.NoError(t, s.Receive(from, unhex(t, m)))
		}
	}
	const hash = "e55266eab81062d6"

	require.NoError(t, s.Submit([]byte("hi")))
	expect(0, hello(a), "02 00 01", "02 01 02 02 6869")
	expect(100*time.Millisecond, "04 06")
	receive(b, hello(b)+" ff", "02 00 01")
	receive(c, hello(c), "02 00 01 01 aa")
	expect(110*time.Millisecond, "03"+hash+"01")
	receive(b, "03 0000000000000000 01")
	expect(120*time.Millisecond, "07 01 ac02"+hash, "07 01")
	s.Drop(c)
	expect(130*time.Millisecond, "05 02 00 01 aa", "06 04")
}

func TestAPlayerWhoSendsWhatNoSessionWouldIsDropped(t *testing.T) {
	for want, messages := range map[string][]string{
		"kind 0":                    {""},
		"kind 9":                    {"09"},
		"kind 1":                    {hello(b)},
		"ends early":                {"02"},
		"in place of turn 0":        {"02 01 00"},
		"in place of turn 1":        {"02 00 00", "02 00 00"},
		"the turn is 2":             {"02 00 00", "02 01 00", "02 02 00"},
		"the lead is 3":             {"02 00 03"},
		"cut short":                 {"02 00 00 02 aa"},
		"exceed MaxTurnBytes":       {"02 00 00" + strings.Repeat("00", 4097)},
		"turn 0, which cannot":      {"03 0000000000000000 00"},
		"0x8 is not a set":          {"04 08"},
		"0x2 is not a set":          {"06 02"},
		"1 bytes follow":            {"06 04 00"},
		"does not add":              {"06 00"},
		"the leaver is 3":           {"05 03 00"},
		"turn 1 of player 2":        {"05 02 01"},
		"turn 2 of player 0":        {"05 00 02"},
		"turn 0 of player 1":        {"05 01 00"},
		"the turn is 4":             {"05 02 00", "05 02 01", "05 02 02", "05 02 03", "05 02 04"},
		"cut short or out of order": {"02 00 00", "03 0000000000000000 00", "07 00 05 0000000000000000 05 0000000000000000"},
	} {
		t.Run(want, func(t *testing.T) {
			p := newPeer(t, lockstep.Config{Players: 3, Seed: 5, Send: discard})
			require.NoError(t, p.Receive(b, unhex(t, hello(b))))
			if strings.Contains(want, "order") {
				require.NoError(t, errors.Join(p.Receive(c, unhex(t, hello(c))), p.Receive(c, []byte{2, 0, 0})))
			}
			var err error
			for _, m := range messages {
				require.NoError(t, errors.Join(err, p.Update(epoch)))
				err = p.Receive(b, unhex(t, m))
			}
			require.ErrorIs(t, err, lockstep.ErrViolation)
			require.ErrorContains(t, err, "by player 1")
			require.ErrorContains(t, err, want)

			require.NoError(t, p.Receive(b, []byte{0xff}), "it is no longer heard")
			require.NoError(t, p.Receive(c, []byte{8}), "the other quits")
			for turn := range 10 {
				require.NoError(t, p.Update(epoch.Add(time.Duration(turn)*turnLength)))
			}
			require.Contains(t, p.left, b)
		})
	}
}

func TestSettingsThatDifferAreNamed(t *testing.T) {
	for want, cfg := range map[string]lockstep.Config{
		"Players is 3, and should be 2":         {Players: 2, Seed: 5},
		"Seed is 5, and should be 6":            {Players: 3, Seed: 6},
		"TurnLength":                            {Players: 3, Seed: 5, TurnLength: time.Second},
		"Delay is 2, and should be 3":           {Players: 3, Seed: 5, Delay: 3},
		"Rollback is 0, and should be 1":        {Players: 3, Seed: 5, Rollback: 1},
		"MaxTurnBytes is 4096, and should be 9": {Players: 3, Seed: 5, MaxTurnBytes: 9},
	} {
		cfg.Send = discard
		err := newPeer(t, cfg).Receive(b, unhex(t, hello(b)))
		require.ErrorIs(t, err, lockstep.ErrMismatch)
		require.ErrorContains(t, err, want)
	}
	p := newPeer(t, lockstep.Config{Players: 3, Seed: 5, Send: discard})
	require.ErrorContains(t, p.Receive(b, unhex(t, hello(c))), "Self is 2, and should be 1")
	require.ErrorContains(t, p.Receive(c, []byte{1, 2}), "version is 2")
	for _, from := range []int{a, 3, -2, lockstep.ViaRelay} {
		require.Error(t, p.Receive(from, []byte{1}))
	}
}

// The input is a script: each step is a byte that says what to do, and for a
// message its length and bytes.
func FuzzReceive(f *testing.F) {
	script := func(steps ...string) {
		var all []byte
		for _, step := range steps {
			data := unhex(f, step)
			all = append(append(all, data[0], byte(len(data)-1)), data[1:]...)
		}
		for mode := range byte(4) {
			f.Add(mode, all)
		}
	}
	script("00", "01 02000001aa", "02 020000", "00", "01 03000000000000000000", "00", "01 0700020000000000000000", "01 0700", "00")
	script("00", "01 020000", "01 05020001aa", "01 0404", "00", "01 0604", "00", "02 08", "03", "01 0605", "00")
	f.Fuzz(func(t *testing.T, mode byte, script []byte) {
		cfg := lockstep.Config{Players: 3, Seed: 5, Send: discard, Rollback: int(mode & 1 * 3), GuessRepeat: mode&2 != 0}
		p := newPeer(t, cfg)
		for _, from := range []int{b, c} {
			greeting := unhex(t, hello(from))
			greeting[10] = byte(cfg.Rollback)
			require.NoError(t, p.Receive(from, greeting))
		}
		now, final := epoch, []uint64{}
		for len(script) >= 2 {
			op, n := int(script[0]%4), min(int(script[1]), len(script)-2)
			switch op {
			case b, c:
				if err := p.Receive(op, script[2:2+n]); err != nil {
					require.ErrorIs(t, err, lockstep.ErrViolation)
				}
			case 3:
				p.Drop(n % 3)
			default:
				now = now.Add(turnLength)
				require.NoError(t, ignore(p.Update(now), lockstep.ErrDropped))
			}
			script = script[2+n:]
			p.Stall()
			run, confirmed := p.Turns()
			require.LessOrEqual(t, run-confirmed, cfg.Rollback)
			require.Equal(t, final, append([]uint64{}, p.history[:len(final)]...), "a confirmed turn changed")
			final = append(final[:0], p.history[:confirmed]...)
		}
	})
}

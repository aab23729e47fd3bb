package replicate_test

import (
	"cmp"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

var update = flag.Bool("update", false, "record the golden streams that testdata lacks; the others are frozen")

// A golden is a recorded stream. docs/replication-format.md gives its form.
type golden struct {
	name       string
	plain      bool
	chain      bool
	lists      bool
	ids, ticks int
	first      uint64 // tick
	maxMessage int
	budget     int
}

var goldens = []golden{
	{name: "plain", plain: true, ids: 7, ticks: 80, first: 1, budget: replicate.Unlimited},
	{name: "learned", ids: 8, ticks: 220, first: 65_500, budget: replicate.Unlimited},
	{name: "split", ids: 18, ticks: 70, first: 1, maxMessage: 128, budget: 260},
	{name: "chained", chain: true, ids: 10, ticks: 70, first: 1, maxMessage: 100, budget: replicate.Unlimited},
	{name: "chained-lists", chain: true, lists: true, ids: 4, ticks: 40, first: 1, maxMessage: 96, budget: 500},
	{name: "lists", lists: true, ids: 6, ticks: 100, first: 1, maxMessage: 96, budget: 500},
}

func (g golden) config() replicate.Config {
	cfg := replicate.Config{Kinds: kinds(), History: 8, MaxEntities: 32, MaxMessage: g.maxMessage, Plain: g.plain, Chain: g.chain}
	if g.lists {
		cfg.Kinds = kindsAt(newest)
	}
	return cfg
}

func (g golden) path() string { return "testdata/" + g.name + ".txt" }

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func describeLayout(text *strings.Builder, cfg replicate.Config) {
	fmt.Fprintf(text, "config %d %d\n", cfg.History, cfg.MaxEntities)
	for _, e := range cfg.Kinds {
		fmt.Fprintln(text, "kind", reflect.TypeOf(e).Elem().Name())
		describeFields(text, e.Fields())
	}
}

func describeFields(text *strings.Builder, fields []replicate.Field) {
	for _, f := range fields {
		line := fmt.Sprintf("field %s %d %d %d %d %s", f.Name, f.Bits, bit(f.Float), f.Default, bit(f.Private), f.Meaning)
		switch {
		case f.Life:
			line = "life " + f.Name
		case f.List != nil:
			line = fmt.Sprintf("list %s %d %d %s", f.Name, f.List.Max, bit(f.Private), f.Meaning)
		}
		fmt.Fprintln(text, strings.TrimSpace(line))
		if f.List != nil {
			describeFields(text, f.List.Fields)
			fmt.Fprintln(text, "end")
		}
	}
}

func describeDecode(text *strings.Builder, r *replicate.Replica, message []byte, err error) {
	fmt.Fprintf(text, "message %x\n", message)
	switch {
	case errors.Is(err, replicate.ErrStale):
		text.WriteString("stale\n")
	case err != nil:
		text.WriteString("refused\n")
	default:
		fmt.Fprintf(text, "taken %d %d %d\n", r.Tick(), r.Tag(), bit(r.Complete()))
		for _, c := range r.Changes() {
			fmt.Fprintf(text, "%s %d %d\n", strings.ToLower(c.Event.String()), c.ID, c.Kind)
		}
		for _, s := range slices.SortedFunc(r.All(), func(a, b replicate.State) int { return cmp.Compare(a.ID, b.ID) }) {
			fmt.Fprintf(text, "entity %d %d %d %d", s.ID, s.Kind, s.Tick, bit(s.Owned))
			for _, code := range s.Codes {
				fmt.Fprintf(text, " %d", code)
			}
			text.WriteByte('\n')
		}
	}
}

// record plays a game over a bad link. Each state that it writes has been checked
// against the game's own.
func (g golden) record(t *testing.T) string {
	var text strings.Builder
	describeLayout(&text, g.config())
	game := newGame(t, g.config(), 1, g.ids)
	for game.world.Tick()+1 < g.first {
		game.world.Commit()
	}
	r := game.connect(t, g.config(), 0.1, 1, 0)
	r.budget = g.budget
	r.decoded = func(message []byte, err error) { describeDecode(&text, r.replica, message, err) }
	for tick := range g.ticks {
		if r.up.loss, r.down.jitter = 0.1, bit(tick%20 < 4)*2; tick >= 50 && tick < 62 {
			r.up.loss = 1 // for longer than History
		}
		if g.chain && tick < 30 {
			r.down.loss, r.up.loss, r.down.jitter = 0, 0, 0
		} else {
			r.down.loss = 0.1
		}
		game.step(t)
		game.world.Commit()
		for _, message := range r.down.due[game.world.Tick()] {
			if cut := message[:len(message)-1]; tick%16 == 0 {
				r.decoded(cut, r.replica.Decode(cut))
			}
		}
		r.tick(t, game)
	}
	return text.String()
}

func (g golden) read(t testing.TB) (text string, messages [][]byte) {
	data, err := os.ReadFile(g.path())
	require.NoError(t, err)
	text = strings.ReplaceAll(string(data), "\r\n", "\n")
	for line := range strings.Lines(text) {
		if digits, ok := strings.CutPrefix(line, "message "); ok {
			message, err := hex.DecodeString(strings.TrimSpace(digits))
			require.NoError(t, err)
			messages = append(messages, message)
		}
	}
	return text, messages
}

func TestGoldenStreamsStillDecodeAsRecorded(t *testing.T) {
	for _, g := range goldens {
		if _, err := os.Stat(g.path()); *update && errors.Is(err, os.ErrNotExist) {
			require.NoError(t, os.WriteFile(g.path(), []byte(g.record(t)), 0o644))
		}
		want, messages := g.read(t)
		replica, err := replicate.NewReplica(g.config())
		require.NoError(t, err)
		var got strings.Builder
		describeLayout(&got, g.config())
		for _, message := range messages {
			describeDecode(&got, replica, message, replica.Decode(message))
		}
		require.Equal(t, want, got.String(), g.name)
	}
}

package interop

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/replicate"
)

// goldens returns the golden streams of docs/replication-format.md.
func goldens() (streams []string) {
	for _, name := range []string{"plain", "learned", "split", "chained", "motion", "lists", "chained-lists"} {
		streams = append(streams, string(must(os.ReadFile("../../game/replicate/testdata/"+name+".txt"))))
	}
	return streams
}

func (r *rig) decodes(stream string) {
	require.Equal(r, strconv.Itoa(strings.Count(stream, "\nmessage ")), r.start("streams", r.file(stream)).wait())
}

func goldenStreams(r *rig) {
	for _, stream := range goldens() {
		r.decodes(stream)
	}
}

// damagedStreams puts damaged copies before each golden message. The client must refuse
// those that Go refuses, and make of the others just what Go does.
func damagedStreams(r *rig) {
	rng := rand.New(rand.NewPCG(8, 8))
	for _, golden := range goldens() {
		cfg, messages := parseStream(golden)
		var stream strings.Builder
		stream.WriteString(golden[:strings.Index(golden, "message ")])
		replica := must(replicate.NewReplica(cfg))
		for i, message := range messages {
			for range 4 {
				if !transcribe(&stream, replica, damaged(rng, message)) {
					continue
				}
				stream.WriteString("undo\n")
				replica = must(replicate.NewReplica(cfg))
				for _, earlier := range messages[:i] {
					_ = replica.Decode(earlier) // some are stale
				}
			}
			transcribe(&stream, replica, message)
		}
		require.Contains(r, stream.String(), "undo")
		r.decodes(stream.String())
	}
}

func damaged(rng *rand.Rand, message []byte) []byte {
	m, at := slices.Clone(message), rng.IntN(len(message))
	switch rng.IntN(6) {
	case 0:
		return m[:at]
	case 1:
		return append(m, byte(rng.IntN(2)))
	case 2:
		for i := at; i < len(m); i++ {
			m[i] = byte(rng.Uint32() & rng.Uint32())
		}
	case 3:
		m[at%min(8, len(m))] ^= 1 << rng.IntN(8) // in the header
	default:
		m[at] ^= 1 << rng.IntN(8)
	}
	return m
}

// transcribe writes a message and what Go makes of it, and reports whether it was taken.
func transcribe(stream *strings.Builder, replica *replicate.Replica, message []byte) bool {
	fmt.Fprintf(stream, "message %x\n", message)
	switch err := replica.Decode(message); {
	case errors.Is(err, replicate.ErrStale):
		stream.WriteString("stale\n")
		return false
	case err != nil:
		stream.WriteString("refused\n")
		return false
	}
	fmt.Fprintln(stream, "taken", replica.Tick(), replica.Tag(), digit(replica.Complete()))
	for _, c := range replica.Changes() {
		fmt.Fprintln(stream, strings.ToLower(c.Event.String()), c.ID, c.Kind)
	}
	for _, s := range slices.SortedFunc(replica.All(), func(a, b replicate.State) int { return cmp.Compare(a.ID, b.ID) }) {
		fmt.Fprintln(stream, "entity", words(append([]uint64{s.ID, uint64(s.Kind), s.Tick, digit(s.Owned)}, s.Codes...)))
	}
	return true
}

func words(numbers []uint64) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

func digit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

type streamKind struct {
	replicate.Entity
	fields []replicate.Field
}

func (k streamKind) Fields() []replicate.Field { return k.fields }

// The golden streams' kinds, which a Replica knows by the names of their types.
type (
	ship   struct{ streamKind }
	banner struct{ streamKind }
	marker struct{ streamKind }
	pet    struct{ streamKind }
	hero   struct{ streamKind }
)

func parseStream(stream string) (cfg replicate.Config, messages [][]byte) {
	var kinds [5]streamKind
	var open []*[]replicate.Field // of the kind, and of each list that has not ended
	count := 0
	add := func(f replicate.Field) { *open[len(open)-1] = append(*open[len(open)-1], f) }
	for line := range strings.Lines(stream) {
		switch w := strings.Fields(line); w[0] {
		case "config":
			cfg.History, cfg.MaxEntities = must(strconv.Atoi(w[1])), must(strconv.Atoi(w[2]))
		case "kind":
			open = []*[]replicate.Field{&kinds[count].fields}
			count++
		case "field":
			add(replicate.Field{
				Name: w[1], Bits: must(strconv.Atoi(w[2])), Float: w[3] == "1", Default: must(strconv.ParseUint(w[4], 10, 64)), Private: w[5] == "1",
				Meaning: strings.Join(w[6:], " "),
			})
		case "life":
			add(replicate.Field{Name: w[1], Bits: 32, Life: true})
		case "list":
			list := &replicate.List{Max: must(strconv.Atoi(w[2]))}
			add(replicate.Field{Name: w[1], Private: w[3] == "1", Meaning: strings.Join(w[4:], " "), List: list})
			open = append(open, &list.Fields)
		case "end":
			open = open[:len(open)-1]
		case "message":
			messages = append(messages, must(hex.DecodeString(w[1])))
		}
	}
	if count == 1 {
		cfg.Fields = kinds[0].fields
		return cfg, messages
	}
	cfg.Kinds = []replicate.Entity{ship{kinds[0]}, banner{kinds[1]}, marker{kinds[2]}, pet{kinds[3]}, hero{kinds[4]}}[:count]
	return cfg, messages
}

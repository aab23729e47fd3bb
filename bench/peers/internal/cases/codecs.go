package cases

import (
	"errors"
	"fmt"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/codec"
	"github.com/gamewire/gamewire/bench/peers/internal/results"
)

// codecRound can be short, since it spans thousands of batches.
const codecRound = 100 * time.Millisecond

func bitFields(t trial) (results.Table, error) {
	table, err := compareCodecs(t, codec.BitCodecs(), codec.Fields, "a field")
	table.Title = "Bit fields of 1 to 32 bits, mixed"
	table.Check("bitio", "write_ratio", "bitio's write time / Gamewire's", results.AtLeast, 3.5)
	table.Check("bitio", "read_ratio", "bitio's read time / Gamewire's", results.AtLeast, 3.2)
	return table, err
}

func entities(t trial) (results.Table, error) {
	table, err := compareCodecs(t, codec.EntityCodecs(), codec.Entities, "an entity")
	table.Title = "One entity: id, position, rotation, velocity, health and flags"
	table.Check("hand-written", "our_write", "Gamewire's encode time / hand-written code's", results.AtMost, 1.5)
	table.Check("hand-written", "our_read", "Gamewire's decode time / hand-written code's", results.AtMost, 1.5)
	table.Check("msgp", "our_write", "Gamewire's encode time / msgp's", results.AtMost, 1)
	table.Check("msgp", "our_read", "Gamewire's decode time / msgp's", results.AtMost, 0.5)
	table.Check("protobuf", "size_ratio", "protobuf's size / Gamewire's", results.AtLeast, 3)
	table.Check("protobuf", "write_ratio", "protobuf's encode time / Gamewire's", results.AtLeast, 1)
	table.Check("protobuf", "read_ratio", "protobuf's decode time / Gamewire's", results.AtLeast, 2.5)
	return table, err
}

func compareCodecs(t trial, codecs map[string]codec.Codec, batch int, item string) (results.Table, error) {
	table := results.Table{
		Chart: &results.Chart{Keys: []string{"write", "read"}, Axis: "ns " + item + " (less is better)"},
		Columns: []results.Column{
			column("bytes", "Bytes", 1), column("write", "Write, ns", 1), column("read", "Read, ns", 1),
			column("size_ratio", "Bytes / Gamewire", 2),
			column("write_ratio", "Write / Gamewire", 2), column("read_ratio", "Read / Gamewire", 2),
		},
	}
	rounds := map[string]results.Rounds{}
	for _, name := range t.contenders {
		rounds[name] = results.Rounds{}
	}
	for range t.rounds {
		for _, name := range t.contenders {
			c, r := codecs[name], rounds[name]
			var size int
			var encodeErr, decodeErr error
			r.Add("write", nanoseconds(func() { size, encodeErr = c.Encode() })/float64(batch))
			r.Add("read", nanoseconds(func() { decodeErr = c.Decode() })/float64(batch))
			r.Add("bytes", per(size, batch))
			if err := errors.Join(encodeErr, decodeErr); err != nil {
				return table, fmt.Errorf("%s: %w", name, err)
			}
			if !c.Verify() {
				return table, fmt.Errorf("%s did not give its batch back", name)
			}
		}
	}
	for _, name := range t.contenders {
		r := rounds[name]
		r.Compare("size_ratio", r["bytes"], rounds["gamewire"]["bytes"], results.Ratio)
		r.Compare("write_ratio", r["write"], rounds["gamewire"]["write"], results.Ratio)
		r.Compare("read_ratio", r["read"], rounds["gamewire"]["read"], results.Ratio)
		r.Compare("our_write", rounds["gamewire"]["write"], r["write"], results.Ratio)
		r.Compare("our_read", rounds["gamewire"]["read"], r["read"], results.Ratio)
		table.Rows = append(table.Rows, r.Row(name))
	}
	return table, nil
}

// nanoseconds returns the mean time of f, over one round.
func nanoseconds(f func()) float64 {
	const run = 32 // calls between looks at the clock
	began, calls := time.Now(), 0
	for ; time.Since(began) < codecRound; calls += run {
		for range run {
			f()
		}
	}
	return per(time.Since(began), calls)
}

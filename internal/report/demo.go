package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gamewire/gamewire/internal/replay"
)

func demoFigures(r *replay.DemoResult) []figure {
	ticks := float64(r.Ticks)
	stream := float64(r.Bytes-r.KeyBytes-r.ContainerBytes) / ticks
	holds := map[[2]bool]string{
		{false, false}: "no private fields, and no messages to single players",
		{true, false}:  "private fields, but no messages to single players",
		{false, true}:  "messages to single players, but no private fields",
		{true, true}:   "private fields, and messages to single players",
	}
	return []figure{
		{"Room", fmt.Sprintf(`%d, "%s", opened %s UTC`, r.RoomID, plain(r.Room), r.Began.Format(time.DateTime))},
		{"Schema", fmt.Sprintf("%s, version %d", r.Schema, r.SchemaVersion)},
		{"Holds", holds[[2]bool{r.Private, r.Direct}]},
		{"Played", fmt.Sprintf("%s at %.4g Hz, %.1f s, %.1f entities a tick", count(int(r.Ticks), "tick", "ticks"), r.Hz, ticks/r.Hz, r.EntitiesPerTick)},
		{"Stream", fmt.Sprintf("%.1f bytes a tick, %.1f kbit/s to a client that sees everything", stream, stream*r.Hz*8/1000)},
		{"File", fmt.Sprintf("%d bytes, of which %d are keys for seeking and %d the container", r.Bytes, r.KeyBytes, r.ContainerBytes)},
	}
}

func demoWarnings(r *replay.DemoResult) (list []string) {
	if r.LostFrames > 0 {
		list = append(list, fmt.Sprintf("the server's disk was slow, and it dropped %d of %d frames.", r.LostFrames, r.LostFrames+r.Frames))
	}
	if r.Fault != nil {
		list = append(list, plain(r.Problem)+"; these figures are of what comes before.")
	}
	return list
}

// costliest returns those that cost anything, from the costliest down.
func costliest[T any](list []T, bytes func(T) float64) []T {
	list = slices.DeleteFunc(slices.Clone(list), func(v T) bool { return bytes(v) == 0 })
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(bytes(b), bytes(a)) })
	return list
}

// DemoSummary writes what a demo's bytes went on, for a terminal.
func DemoSummary(w io.Writer, r *replay.DemoResult) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Demo %s\n\n", plain(r.Source))
	for _, f := range demoFigures(r) {
		fmt.Fprintf(table, "  %s\t%s\n", f.Label, f.Value)
	}
	stream := max(float64(r.Bytes-r.KeyBytes-r.ContainerBytes), 1)
	line := func(name string, bytes float64, note string) {
		if note != "" {
			note = "  " + note
		}
		fmt.Fprintf(table, "  %s\t%10.0f\t%12.2f\t%4.0f%%%s\n", plain(name), bytes, bytes/float64(r.Ticks), 100*bytes/stream, note)
	}
	fmt.Fprint(table, "\n  Kind, field or message\t     Bytes\tBytes a tick\tShare\n")
	for _, k := range costliest(r.Kinds, func(k replay.KindCost) float64 { return k.Bytes }) {
		line(k.Name, k.Bytes, fmt.Sprintf("spawns and updates: %d", k.Records))
		rest := k.Bytes
		for _, f := range costliest(k.Fields, func(f replay.FieldCost) float64 { return f.Bytes }) {
			line("  "+f.Name, f.Bytes, "")
			rest -= f.Bytes
		}
		line("  (ids, what changed)", rest, "")
	}
	for _, m := range costliest(r.Messages, func(m replay.MessageCost) float64 { return float64(m.Bytes) }) {
		line(m.Name, float64(m.Bytes), fmt.Sprintf("messages: %d", m.Count))
	}
	line("(framing)", r.FramingBytes, "headers, runs, the model")
	writeWarnings(table, demoWarnings(r))
	return table.Flush()
}

// DemoJSON writes the result as one line, in which no name can steer a terminal.
func DemoJSON(w io.Writer, r *replay.DemoResult) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var line []byte
	for _, c := range string(data) {
		if strconv.IsGraphic(c) {
			line = utf8.AppendRune(line, c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	_, err = w.Write(append(line, '\n'))
	return err
}

package replay

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/demo"
)

// demoMemory bounds what a demo's entities may take, as a run's memory is bounded.
const demoMemory = 2 << 30

// A DemoResult says what a demo's bytes went on. Those of its kinds, its messages, its
// keys, its framing and its container add up to Bytes.
type DemoResult struct {
	Source string `json:"-"`

	Format        string    `json:"format"`
	Room          string    `json:"room"`
	RoomID        uint64    `json:"room_id"`
	Began         time.Time `json:"began"`
	Schema        string    `json:"schema"`
	SchemaVersion int       `json:"schema_version"`
	Private       bool      `json:"private"`
	Direct        bool      `json:"direct"`

	Ticks           uint64  `json:"ticks"`
	Hz              float64 `json:"hz"`
	Frames          uint64  `json:"frames"`
	LostFrames      uint64  `json:"lost_frames"`
	EntitiesPerTick float64 `json:"entities_per_tick"`

	Bytes          int64         `json:"bytes"`
	KeyBytes       int64         `json:"key_bytes"`
	FramingBytes   float64       `json:"framing_bytes"`
	ContainerBytes int64         `json:"container_bytes"`
	Kinds          []KindCost    `json:"kinds"`
	Messages       []MessageCost `json:"messages"`

	// Fault is why the demo ends before its match did, and Problem is its text.
	Fault   error  `json:"-"`
	Problem string `json:"problem,omitempty"`
}

// A KindCost is what the spawns and updates of one kind took, outside keys.
type KindCost struct {
	Name    string      `json:"name"`
	Records uint64      `json:"records"`
	Bytes   float64     `json:"bytes"`
	Fields  []FieldCost `json:"fields"`
}

// A FieldCost is the part of a kind's that went on one field's values.
type FieldCost struct {
	Name  string  `json:"name"`
	Bytes float64 `json:"bytes"`
}

// A MessageCost is what one type of message took.
type MessageCost struct {
	Name  string `json:"name"`
	Count uint64 `json:"count"`
	Bytes int64  `json:"bytes"`
}

// A demoTally adds up a demo's frames.
type demoTally struct {
	DemoResult
	header  *demo.Header
	byID    map[uint64]*MessageCost
	replica *replicate.Replica
	meter   []replicate.Spent // of the replica, since its key
	last    uint64            // tick
}

// MeasureDemo decodes a demo, with no schema. It fails only if not one frame can be read, or ctx ends.
func MeasureDemo(ctx context.Context, r io.Reader, source string) (*DemoResult, error) {
	s, err := demo.NewScanner(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	t := newDemoTally(s.Header, source)
	for err == nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var f *demo.Frame
		if f, err = s.Next(); err == nil {
			err = t.add(f)
		}
		if err == nil || errors.Is(err, io.EOF) {
			t.Bytes = s.Offset()
		}
	}
	if t.Frames == 0 {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if !errors.Is(err, io.EOF) {
		t.Fault = err
		t.Problem = err.Error()
	}
	t.EntitiesPerTick /= float64(t.Frames)
	t.ContainerBytes += t.Bytes
	return &t.DemoResult, nil
}

func newDemoTally(h *demo.Header, source string) *demoTally {
	t := &demoTally{header: h, byID: map[uint64]*MessageCost{}}
	t.DemoResult = DemoResult{
		Source: source, Format: "demo", Room: h.Room, RoomID: h.RoomID, Began: h.Began, Private: h.Private, Direct: h.Direct,
		Schema: fmt.Sprintf("%016x", h.Fingerprint), SchemaVersion: h.SchemaVersion, Hz: float64(time.Second) / float64(h.Period),
		Kinds: make([]KindCost, len(h.Kinds)), Messages: make([]MessageCost, len(h.Messages)),
	}
	for i, k := range h.Kinds {
		t.Kinds[i] = KindCost{Name: k.Name, Fields: make([]FieldCost, len(k.Fields))}
		for j, f := range k.Fields {
			t.Kinds[i].Fields[j].Name = f.Name
		}
	}
	for i, m := range h.Messages {
		t.Messages[i].Name = m.Name
		t.byID[uint64(m.ID)] = &t.Messages[i]
	}
	return t
}

// typeOf returns nil unless data is a plain message of one of the header's types.
func (t *demoTally) typeOf(data []byte) *MessageCost {
	const kindBits = 2
	first, n := binary.Uvarint(data)
	if n <= 0 || first%(1<<kindBits) != 0 {
		return nil
	}
	return t.byID[first>>kindBits]
}

// add counts nothing of a frame that fails.
func (t *demoTally) add(f *demo.Frame) (err error) {
	for m := range f.Messages() {
		if t.typeOf(m.Data) == nil {
			return fmt.Errorf("%w at tick %d: a message is of no type that the header has", demo.ErrDamaged, f.Tick)
		}
	}
	if f.Key {
		if t.replica, err = t.header.NewReplica(t.header.Kinds, demoMemory); err != nil {
			return err
		}
	}
	if err := f.Decode(t.replica); err != nil {
		return err
	}

	size := int64(len(f.Snapshot))
	t.ContainerBytes -= size
	if f.Key {
		t.KeyBytes += size
		t.meter = t.replica.Meter()
	} else {
		t.FramingBytes += float64(size)
		t.takeMeter()
	}
	for m := range f.Messages() {
		cost := t.typeOf(m.Data)
		cost.Count++
		cost.Bytes += int64(len(m.Data))
		t.ContainerBytes -= int64(len(m.Data))
	}
	if t.last == 0 || f.Lost > 0 {
		t.Ticks += min(f.Tick-t.last, uint64(t.header.Interval))
	} else {
		t.Ticks += f.Tick - t.last
	}
	t.last = f.Tick
	t.Frames++
	t.LostFrames += f.Lost
	t.EntitiesPerTick += float64(t.replica.Len())
	return nil
}

// takeMeter moves what the last snapshot's records took from framing to their kinds.
func (t *demoTally) takeMeter() {
	for i := range t.Kinds {
		kind, spent := &t.Kinds[i], &t.meter[i]
		if spent.Records == 0 {
			continue
		}
		kind.Records += spent.Records
		kind.Bytes += float64(spent.Bits) / 8
		t.FramingBytes -= float64(spent.Bits) / 8
		for j, bits := range spent.Fields {
			kind.Fields[j].Bytes += float64(bits) / 8
		}
		clear(spent.Fields)
		*spent = replicate.Spent{Fields: spent.Fields}
	}
}

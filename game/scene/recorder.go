package scene

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/demo"
)

const (
	// keyTime is how often a recorder starts afresh. A seek decodes up to that much.
	keyTime = 5 * time.Second

	// layoutHistory is replicate's default, which a scene's layout has.
	layoutHistory = 64
)

// A recorder is as a seat that sees everything and acknowledges at once. It runs on the
// scene's goroutine, and hands its frames to a demoFile.
type recorder struct {
	scene  *Scene
	header *demo.Header
	file   *demoFile // nil until the first frame

	sender  *replicate.Sender
	keyAt   uint64 // the tick of the last key
	last    uint64 // and of the last frame
	missing uint64 // frames dropped since then
	stopped bool

	// The messages since the last frame, whose Data lie in data.
	messages []demo.Message
	data     []byte

	frame   demo.Frame
	encoder demo.Encoder
	block   []byte
	owned   []ID
}

// demoHeader describes the scene, all but its room.
func (s *Scene) demoHeader() *demo.Header {
	cfg := &s.cfg
	h := &demo.Header{
		Fingerprint: s.schema.Fingerprint(), SchemaVersion: s.schema.Version(), History: layoutHistory, Kinds: s.kinds.layout,
		Period: cfg.Period, Interval: cfg.Interval, Room: cfg.Name, Private: cfg.Demo.Private, Direct: cfg.Demo.Direct,
	}
	for _, t := range s.schema.Types() {
		h.Messages = append(h.Messages, demo.MessageType{Name: t.Name, ID: t.ID, Channel: t.Channel, Since: t.Since, Layout: t.Layout})
	}
	return h
}

// newRecorder returns nil if the scene is not to be recorded. The methods of nil do nothing.
func newRecorder(s *Scene) *recorder {
	if !s.cfg.Demo.on() {
		return nil
	}
	r := &recorder{scene: s, header: s.demoHeader(), sender: s.world.NewSender()}
	r.sender.LiftMaxEntities()
	r.sender.SetMaxMessage(demo.MaxSnapshot)
	r.header.RoomID = s.room.ID()
	r.header.Began = s.began
	return r
}

// post keeps a message for the next frame.
func (r *recorder) post(l *letter, m message.Message) error {
	if r == nil || r.stopped || l.to != nil && !r.header.Direct {
		return nil
	}
	s := r.scene
	kept := demo.Message{Audience: demo.Everyone, Channel: m.WireType().Channel, Tick: s.tick}
	switch {
	case l.to != nil:
		kept.Audience = demo.OnePlayer
		kept.ID = l.to.Controlled()
	case l.about != nil:
		kept.Audience = demo.Viewers
		kept.ID = l.about.id
	}
	start := len(r.data)
	var err error
	if r.data, err = s.router.Append(r.data, m, s.schema.Version()); err != nil {
		return err
	}
	kept.Data = r.data[start:] // which stays as it is, even if data moves
	r.messages = append(r.messages, kept)
	return nil
}

// record makes a frame of the tick that has just been committed, unless the disk is too far behind.
func (r *recorder) record() {
	if r == nil || r.stopped {
		return
	}
	s := r.scene
	if r.file == nil {
		r.file = startDemoFile(s, r.header)
	}
	switch full, failed := r.file.queue.State(); {
	case failed: // the file has said why
		r.stopped = true
	case full:
		r.missing++
		r.file.lost.Add(1)
		s.fault("a demo is losing frames", errSlowDisk)
	default:
		r.add(s.tick, true)
	}
	r.messages = r.messages[:0]
	r.data = r.data[:0]
}

var errSlowDisk = errors.New("its file is written more slowly than the game is played")

// add queues a frame, with the messages up to its tick.
func (r *recorder) add(tick uint64, snapshot bool) {
	r.frame.Reset(tick)
	var err error
	if snapshot {
		err = r.takeSnapshot()
	}
	for _, m := range r.messages {
		if m.Tick > r.last && m.Tick <= tick {
			r.frame.Add(m)
		}
	}
	if err == nil {
		r.block, err = r.encoder.Append(r.block[:0], &r.frame)
	}
	if err != nil {
		r.stopped = true
		r.file.abandon(err)
		return
	}
	r.file.queue.Add(r.block, false)
	r.last = tick
	r.missing = 0
}

func (r *recorder) takeSnapshot() error {
	f := &r.frame
	if r.last == 0 || r.missing > 0 || r.header.Time(f.Tick-r.keyAt) >= keyTime {
		r.sender.Restart()
		r.keyAt = f.Tick
		f.Key = true
		f.Lost = r.missing
	}
	messages, err := r.sender.Encode(replicate.View{All: true, Owned: r.ownedIDs()}, replicate.Unlimited)
	if err != nil {
		return err
	}
	if len(messages) != 1 {
		return fmt.Errorf("%w: the entities of tick %d take more than %d bytes", demo.ErrTooLarge, f.Tick, demo.MaxSnapshot)
	}
	f.Snapshot = messages[0].Data
	r.sender.Ack(messages[0].Tag)
	return nil
}

// ownedIDs returns the entities whose private fields are recorded.
func (r *recorder) ownedIDs() []ID {
	if !r.header.Private {
		return nil
	}
	r.owned = r.owned[:0]
	for _, list := range [...][]*entity{r.scene.sorted, r.scene.ghosts} {
		for _, e := range list {
			r.owned = append(r.owned, e.id)
		}
	}
	slices.Sort(r.owned)
	return r.owned
}

// close records the scene's last tick and what was said after it, and waits for the file.
func (r *recorder) close() {
	if r == nil || r.scene.tick == 1 {
		return
	}
	s := r.scene
	if r.file == nil {
		r.file = startDemoFile(s, r.header)
	}
	if committed := s.tick - 1; !r.stopped && r.last < committed {
		r.add(committed, true)
	}
	if n := len(r.messages); !r.stopped && n > 0 && r.messages[n-1].Tick == s.tick {
		r.add(s.tick, false)
	}
	if !r.stopped {
		r.stopped = true
		r.file.queue.Add(demo.AppendEnd(nil), true)
	}
	r.file.wait()
}

// Close follows the last Leave.
func (g *game) Close() error {
	g.recorder.close()
	return nil
}

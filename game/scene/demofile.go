package scene

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/demo"
)

// DemoConfig has each room record its match, for [OpenDemo]. The zero value records nothing.
type DemoConfig struct {
	// Dir is the folder, which is made if need be. Each room gets a new file there,
	// such as match-20260131-190455-7.gwdemo.
	Dir string

	// Create takes the place of Dir, to write somewhere else. It is given such a name,
	// which another server may give too, and is called on the goroutine that writes.
	Create func(name string) (io.WriteCloser, error)

	// Private also records the private fields of every entity.
	Private bool

	// Direct also records what [Seat.Send] sends to single players.
	Direct bool

	// MaxQueue is how many bytes may wait for a slow disk. Beyond that, frames are
	// dropped until it has caught up. Zero means 8 MiB.
	MaxQueue int

	// OnDone hears of each demo once its file is closed, on the goroutine that wrote it.
	// A closing room waits up to five seconds for it. It may be nil.
	OnDone func(DemoResult)

	writers *sync.WaitGroup // of a Server, or nil
}

// A DemoResult says how a recording went.
type DemoResult struct {
	Path  string // or the name that Create was given
	Room  uint64 // its ID
	Bytes int64

	// Err is nil only if the demo is whole. It has been logged too.
	Err error
}

// ErrDemoGaps means that frames were dropped, because the disk was slow. Playback skips them.
var ErrDemoGaps = errors.New("the demo has gaps")

const (
	defaultDemoQueue = 8 << 20

	// demoCloseTime is how long a room or a server waits for a disk, so that a dead one cannot hang it.
	demoCloseTime = 5 * time.Second
)

func (cfg *DemoConfig) on() bool { return cfg.Dir != "" || cfg.Create != nil }

// checkDemo finds at startup what would keep every room from being recorded.
func (s *Scene) checkDemo() error {
	cfg := &s.cfg.Demo
	switch {
	case cfg.Dir != "" && cfg.Create != nil:
		return errors.New("scene: Demo has both Dir and Create; give only one")
	case cfg.MaxQueue < 0:
		return fmt.Errorf("scene: Demo.MaxQueue of %d is negative", cfg.MaxQueue)
	case !cfg.on():
		return nil
	}
	if err := s.demoHeader().Check(); err != nil {
		return fmt.Errorf("scene: no demo of this schema could be played: %w", err)
	}
	if cfg.Dir == "" {
		return nil
	}
	if err := demo.CheckDir(cfg.Dir); err != nil {
		return fmt.Errorf("scene: Demo.Dir: %w", err)
	}
	return nil
}

// A demoFile is the goroutine that writes one demo.
type demoFile struct {
	cfg    DemoConfig
	logger *slog.Logger
	queue  *demo.Queue
	result DemoResult // the goroutine's

	lost   atomic.Uint64         // frames
	fault  atomic.Pointer[error] // why the recorder gave up
	closed atomic.Bool           // whether the file is
	done   chan struct{}
}

func startDemoFile(s *Scene, h *demo.Header) *demoFile {
	f := &demoFile{cfg: s.cfg.Demo, queue: demo.NewQueue(s.cfg.Demo.MaxQueue), done: make(chan struct{})}
	f.logger = s.cfg.Logger.With("in", fmt.Sprintf("room %d (%s)", h.RoomID, h.Room))
	f.result = DemoResult{Path: h.FileName(), Room: h.RoomID}
	start, gone := h.Append(nil), s.room.Done()
	write := func() { f.write(start, gone) }
	if f.cfg.writers != nil {
		f.cfg.writers.Go(write)
	} else {
		go write()
	}
	return f
}

// write also ends when the room does, since a game that has panicked closes nothing.
func (f *demoFile) write(start []byte, gone <-chan struct{}) {
	defer close(f.done)
	r := &f.result
	r.Bytes, r.Err = f.queue.Drain(f.open, start, gone)
	f.closed.Store(true)
	if fault := f.fault.Load(); fault != nil {
		r.Err = errors.Join(r.Err, *fault)
	}
	if lost := f.lost.Load(); lost > 0 {
		r.Err = errors.Join(r.Err, fmt.Errorf("%w: %d frames were dropped, since %w", ErrDemoGaps, lost, errSlowDisk))
	}
	if r.Err != nil {
		f.logger.Error("scene: a demo is not whole", "path", r.Path, "bytes", r.Bytes, "err", r.Err)
	}
	if f.cfg.OnDone != nil {
		f.cfg.OnDone(*r)
	}
}

func (f *demoFile) open() (io.WriteCloser, error) {
	if f.cfg.Create != nil {
		return f.cfg.Create(f.result.Path)
	}
	perm := fs.FileMode(0o666)
	if f.cfg.Private || f.cfg.Direct {
		perm = 0o600
	}
	file, err := demo.Create(f.cfg.Dir, f.result.Path, perm)
	if err != nil {
		return nil, err
	}
	f.result.Path = file.Name()
	return file, nil
}

// abandon closes the file without its end.
func (f *demoFile) abandon(cause error) {
	f.fault.Store(&cause)
	f.queue.Add(nil, true)
}

func (f *demoFile) wait() {
	if !closesInTime(f.done) && !f.closed.Load() {
		f.logger.Error("scene: a demo is still being written, and will be cut short if the server exits", "err", errSlowDisk)
	}
}

// waitForDemos is for those of rooms that panicked, or that gave up waiting.
func (srv *Server) waitForDemos() {
	done := make(chan struct{})
	go func() {
		srv.demoWriters.Wait()
		close(done)
	}()
	closesInTime(done)
}

func closesInTime(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(demoCloseTime):
		return false
	}
}

package scene

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/demo"
)

// Errors of playback. They come wrapped, so test for them with errors.Is.
var (
	// ErrDemoEnded is what Update returns while the last frame is shown. A Seek goes on from there.
	ErrDemoEnded = errors.New("scene: the demo has ended")

	// ErrDemoCut and ErrDemoDamaged come with ErrDemoEnded if the match went on, or from
	// opening a demo of which not one frame is left.
	ErrDemoCut     = demo.ErrCut
	ErrDemoDamaged = demo.ErrDamaged

	// ErrDemoFormat means that a file is no demo, or is one of a later release.
	ErrDemoFormat = demo.ErrFormat

	// ErrDemoSchema means that a demo is of another schema, or of a later version of this one.
	ErrDemoSchema = errors.New("the demo is of another schema")

	// ErrDemoTooLarge means that a frame exceeds DemoOptions.MaxMemory, or was too large to record.
	ErrDemoTooLarge = demo.ErrTooLarge

	// ErrNoServer means that a client which plays a demo cannot send.
	ErrNoServer = errors.New("scene: a demo has no server to send to")
)

// DemoOptions say how a demo is played. The zero value works.
type DemoOptions struct {
	// Now is the clock that playback follows. Nil means time.Now.
	Now func() time.Time

	// MaxMemory is about the most bytes that a demo's entities may take. Each counts
	// for at least 4 KiB. Zero means 1 GiB.
	MaxMemory int

	// Logger hears of messages that were dropped. Nil means slog.Default.
	Logger *slog.Logger
}

const defaultDemoMemory = 1 << 30

// OpenDemo returns a client that plays a file which [DemoConfig] had recorded, with this
// version of the schema or an older one. It reads the file through once, and keeps it
// open until Close. Register handlers, and then call Update each frame. [Client.Playback]
// has the controls.
func OpenDemo(path string, schema *message.Schema, opts DemoOptions) (*Client, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("scene: %w", err)
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, fmt.Errorf("scene: %s: %w: it is not a regular file", path, ErrDemoFormat)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("scene: %w", err)
	}
	c, err := readDemo(file, info.Size(), schema, opts)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("scene: %s: %w", path, err), file.Close())
	}
	c.playback.closer = file
	return c, nil
}

// ReadDemo is OpenDemo for bytes that are elsewhere, as in a bytes.Reader. They must not change.
func ReadDemo(r io.ReaderAt, size int64, schema *message.Schema, opts DemoOptions) (*Client, error) {
	c, err := readDemo(r, size, schema, opts)
	if err != nil {
		return nil, fmt.Errorf("scene: %w", err)
	}
	return c, nil
}

func readDemo(r io.ReaderAt, size int64, schema *message.Schema, opts DemoOptions) (*Client, error) {
	switch {
	case schema == nil:
		return nil, errNoSchema
	case opts.MaxMemory < 0:
		return nil, fmt.Errorf("a MaxMemory of %d is negative", opts.MaxMemory)
	case opts.Now == nil:
		opts.Now = time.Now
	}
	file, err := demo.Open(r, size)
	if err != nil {
		return nil, err
	}
	c := newClient(schema)
	if err := c.checkSchema(file.Header); err != nil {
		return nil, err
	}
	c.playback = &Playback{client: c, file: file, now: opts.Now, memory: cmp.Or(opts.MaxMemory, defaultDemoMemory), speed: 1, seeking: true}
	c.router, err = message.NewPlayback(message.Config{Schema: schema, Logger: opts.Logger}, file.Header.SchemaVersion, opts.Now)
	return c, err
}

// checkSchema refuses a demo unless its schema is a version of the client's.
func (c *Client) checkSchema(h *demo.Header) error {
	version, known := c.schema.VersionOf(fmt.Sprintf("#%016x", h.Fingerprint))
	if known && version == h.SchemaVersion {
		return nil
	}
	return fmt.Errorf("%w: it has %016x at version %d, and this build has %016x at version %d; %s",
		ErrDemoSchema, h.Fingerprint, h.SchemaVersion, c.schema.Fingerprint(), c.schema.Version(), c.difference(h))
}

// difference names the first thing in a demo's schema that the client's does not share.
func (c *Client) difference(h *demo.Header) string {
	for _, theirs := range h.Kinds {
		i := slices.IndexFunc(c.kinds.layout, func(k replicate.Kind) bool { return k.Name == theirs.Name })
		if i < 0 {
			return fmt.Sprintf("this build has no entity %.64q", theirs.Name)
		}
		if name := differingField(theirs.Fields, c.kinds.layout[i].Fields, h.SchemaVersion); name != "" {
			return fmt.Sprintf("they differ in %.128q", theirs.Name+"."+name)
		}
	}
	ours := c.schema.Types()
	for _, theirs := range h.Messages {
		i := slices.IndexFunc(ours, func(t *message.Type) bool { return t.Name == theirs.Name })
		if i < 0 {
			return fmt.Sprintf("this build has no message %.64q", theirs.Name)
		}
		if h.SchemaVersion == c.schema.Version() && ours[i].Layout != theirs.Layout {
			return fmt.Sprintf("they differ in the message %.64q", theirs.Name)
		}
	}
	return "play it with the build that recorded it, or one that has only added to that with since=N"
}

// differingField returns "" if our fields, as some version has them, are theirs.
func differingField(theirs, ours []replicate.Field, version int) string {
	ours = slices.DeleteFunc(slices.Clone(ours), func(f replicate.Field) bool { return f.Since > version })
	for i, a := range theirs {
		if i == len(ours) {
			return a.Name
		}
		b := ours[i]
		if a.List != nil && b.List != nil && a.List.Max == b.List.Max && differingField(a.List.Fields, b.List.Fields, version) == "" {
			a.List = b.List
		}
		if a != b {
			return a.Name
		}
	}
	if len(ours) > len(theirs) {
		return ours[len(theirs)].Name
	}
	return ""
}

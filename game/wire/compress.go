package wire

import (
	"fmt"
	"sync"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/bitstream/compress"
)

var (
	deflate   = sync.OnceValue(compress.NewDeflate)
	scratches = sync.Pool{New: func() any { return new(scratch) }}
)

// A scratch is the working memory for one compressed message.
type scratch struct {
	writer           bitstream.Writer
	reader           bitstream.Reader
	content, payload []byte
}

// BodyLimit picks a version's limit from those of each, from 1. The last serves all later versions.
func BodyLimit(version int, limits ...int) int {
	if version < 1 || version > len(limits) {
		version = len(limits)
	}
	return limits[version-1]
}

// WriteCompressed deflates what encode writes, which is at most limit bytes.
func WriteCompressed(w *bitstream.Writer, limit int, encode func(*bitstream.Writer)) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)

	s.writer.Reset(s.content)
	s.writer.SetVersion(w.Version())
	encode(&s.writer)
	s.content = s.writer.Bytes()
	if err := s.writer.Err(); err != nil {
		w.Fail(fmt.Errorf("before compression: %w", err))
		return
	}
	s.payload = deflate().Compress(s.payload[:0], s.content)
	w.WriteBytes(s.payload, limit+1)
}

// ReadCompressed reads what [WriteCompressed] wrote, and has decode read the
// content. It inflates no more than limit bytes. A bad payload is one of package
// compress's errors; decode is called even then, with a Reader that has failed.
func ReadCompressed(r *bitstream.Reader, limit int, decode func(*bitstream.Reader)) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)

	var err error
	s.payload = r.ReadBytes(s.payload[:0], limit+1)
	s.content, err = deflate().Decompress(s.content[:0], s.payload, limit)
	r.Fail(err)

	s.reader.Reset(s.content)
	s.reader.SetVersion(r.Version())
	s.reader.Fail(r.Err())
	decode(&s.reader)
	if extra := s.reader.Remaining() / 8; extra > 0 {
		s.reader.Fail(fmt.Errorf("%w: %d bytes follow the last field", bitstream.ErrRange, extra))
	}
	if err := s.reader.Err(); err != nil {
		r.Fail(fmt.Errorf("after inflation: %w", err))
	}
}

package demo

import (
	"errors"
	"io"
	"sort"
)

// maxKeys bounds an index. Keys 5 s apart fill it in 91 hours.
const maxKeys = 1 << 16

// A File is a demo that has been read through once, and can be read from any key.
type File struct {
	*Scanner
	First, Last uint64 // ticks
	Lost        uint64 // frames

	// Fault is why the frames end before the recording did, or nil.
	Fault error

	source io.ReaderAt
	end    int64 // of the last good frame
	keys   []key
}

// A key is where a scanner can begin.
type key struct {
	tick, previous uint64
	offset         int64
}

// Open checks and indexes a demo. It fails only if not one frame can be read. Call Rewind next.
func Open(source io.ReaderAt, size int64) (*File, error) {
	s, err := NewScanner(io.NewSectionReader(source, 0, size))
	if err != nil {
		return nil, err
	}
	f := &File{Scanner: s, source: source}
	for seen, stride := 0, 1; ; {
		frame, err := s.Next()
		switch {
		case err == nil:
		case f.Last == 0:
			return nil, err
		default:
			if !errors.Is(err, io.EOF) {
				f.Fault = err
			}
			f.First = f.keys[0].tick
			return f, nil
		}
		if frame.Key {
			if len(f.keys) == maxKeys {
				f.thin()
				stride *= 2
			}
			if seen%stride == 0 {
				f.keys = append(f.keys, key{frame.Tick, f.Last, s.start})
			}
			seen++
		}
		f.Last = frame.Tick
		f.Lost += frame.Lost
		f.end = s.offset
	}
}

// thin forgets every other key, which only makes seeks slower.
func (f *File) thin() {
	for i := range len(f.keys) / 2 {
		f.keys[i] = f.keys[2*i]
	}
	f.keys = f.keys[:len(f.keys)/2]
}

// Rewind has Next begin from a key that is no later than a tick, or else from the first.
func (f *File) Rewind(tick uint64) {
	after := sort.Search(len(f.keys), func(i int) bool { return f.keys[i].tick > tick })
	k := f.keys[max(after-1, 0)]
	f.r.Reset(io.NewSectionReader(f.source, k.offset, f.end-k.offset))
	f.offset = k.offset
	f.previous = k.previous
	f.err = nil
}

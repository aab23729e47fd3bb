package wire

import (
	"slices"

	"github.com/gamewire/gamewire/bitstream"
)

// An Added describes a member that an enum has gained. An enum's are in order of Index.
type Added struct {
	Index int // its place among all the members
	Since int
	Older int // the place of the member that builds before Since get instead
}

// WriteGrownEnum is [WriteEnum] for the members that w's version knows.
func WriteGrownEnum[T integer](w *bitstream.Writer, v T, members []T, added []Added) {
	index, found := slices.BinarySearch(members, v)
	if !found {
		w.Fail(errEnum(v))
	}
	for {
		at := slices.IndexFunc(added, func(a Added) bool { return a.Index == index })
		if at < 0 || w.Knows(added[at].Since) {
			break
		}
		index = added[at].Older
	}
	code, last := index, len(members)-1
	for _, a := range added {
		if w.Knows(a.Since) {
			continue
		}
		last--
		if a.Index < index {
			code--
		}
	}
	w.WriteRange(int64(code), 0, int64(last))
}

// ReadGrownEnum reads what [WriteGrownEnum] wrote.
func ReadGrownEnum[T integer](r *bitstream.Reader, members []T, added []Added) T {
	last := len(members) - 1
	for _, a := range added {
		if !r.Knows(a.Since) {
			last--
		}
	}
	index := int(r.ReadRange(0, int64(last)))
	for _, a := range added {
		if !r.Knows(a.Since) && a.Index <= index {
			index++
		}
	}
	return members[index]
}

// Unless returns the flags that a version added, or none if the stream knows that version.
func Unless(known bool, flags uint64) uint64 {
	if known {
		return 0
	}
	return flags
}

package replicate

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// Errors that callers can test for with [errors.Is].
var (
	// ErrStale means that a message is no newer than the Replica's state. It
	// is normal on a channel that repeats or reorders, and can be ignored.
	ErrStale = errors.New("replicate: message is stale")
	// ErrLayout means that the two sides differ in Fields, History or the
	// version of the format.
	ErrLayout = errors.New("replicate: the server's layout differs; give both sides the same Fields and History")
	// ErrTooManyEntities means that a world would exceed MaxEntities.
	ErrTooManyEntities = errors.New("replicate: too many entities")
)

const (
	defaultHistory     = 64
	maxHistory         = 1024
	defaultMaxEntities = 4096
)

// A Field describes one value that every entity has.
type Field struct {
	// Name appears in errors. Both sides must give the same.
	Name string

	// Bits is the width of the field's codes, from 1 to 64. Differences wrap
	// at that width, so angles and two's complement numbers stay cheap.
	Bits int

	// Float says that the code is the bit pattern of a float32, which makes
	// whole numbers cheaper. Bits must be 32. Every pattern arrives exactly.
	Float bool

	// Default is the code that costs nothing when an entity first appears.
	Default uint64
}

// mask is the field's largest code.
func (f *Field) mask() uint64 { return ^uint64(0) >> (64 - f.Bits) }

// Config describes a world. The constructors copy what they need of it.
type Config struct {
	// Fields is the layout of an entity. It may be empty, to replicate only
	// which entities exist. Both sides must give the same.
	Fields []Field

	// History is how many ticks old a baseline may be, at most 1,024. It
	// should cover several round trips. Both sides must give the same.
	// Zero means 64.
	History int

	// MaxEntities is the most entities that a World accepts, and that a server
	// can make a Replica hold in each of at most History+3 states. Zero means
	// 4,096.
	MaxEntities int
}

// A layout is a Config that has been checked. It never changes.
type layout struct {
	Config
	defaults    []uint64
	fingerprint uint32
}

func newLayout(cfg Config) (*layout, error) {
	if cfg.History < 0 || cfg.History > maxHistory {
		return nil, fmt.Errorf("replicate: History of %d is outside 0..%d", cfg.History, maxHistory)
	}
	if cfg.MaxEntities < 0 {
		return nil, fmt.Errorf("replicate: MaxEntities of %d is negative", cfg.MaxEntities)
	}
	l := &layout{Config: Config{
		Fields:      slices.Clone(cfg.Fields),
		History:     cmp.Or(cfg.History, defaultHistory),
		MaxEntities: cmp.Or(cfg.MaxEntities, defaultMaxEntities),
	}}
	described := binary.AppendUvarint([]byte{formatVersion}, uint64(l.History))
	for _, f := range l.Fields {
		switch {
		case f.Bits < 1 || f.Bits > 64:
			return nil, fmt.Errorf("replicate: field %q has %d Bits, outside 1..64", f.Name, f.Bits)
		case f.Float && f.Bits != 32:
			return nil, fmt.Errorf("replicate: field %q is a Float, so it needs 32 Bits, not %d", f.Name, f.Bits)
		case f.Default > f.mask():
			return nil, fmt.Errorf("replicate: field %q has a Default of %d, which exceeds its %d Bits", f.Name, f.Default, f.Bits)
		}
		l.defaults = append(l.defaults, f.Default)
		described = f.describe(described)
	}
	l.fingerprint = crc32.ChecksumIEEE(described)
	return l, nil
}

func (f *Field) describe(dst []byte) []byte {
	kind := byte(f.Bits)
	if f.Float {
		kind |= 0x80
	}
	dst = binary.AppendUvarint(dst, uint64(len(f.Name)))
	dst = append(append(dst, f.Name...), kind)
	return binary.AppendUvarint(dst, f.Default)
}

func (l *layout) tooMany() error {
	return fmt.Errorf("%w: raise MaxEntities from %d", ErrTooManyEntities, l.MaxEntities)
}

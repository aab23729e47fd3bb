package replicate

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
)

const (
	defaultHistory, maxHistory         = 64, 1024
	defaultMaxEntities, maxMaxEntities = 4096, 1 << 20
	defaultMaxMessage, minMaxMessage   = 1100, 64
)

// A layout is a Config that has been checked. It never changes.
type layout struct {
	kinds       []*kind
	byType      map[reflect.Type]*kind
	fingerprint uint32

	history, maxEntities, maxMessage int
	chain                            bool
}

// A kind is one list of fields. Its public and private fields travel apart.
type kind struct {
	index           int
	name            string // of its type, without the package; empty for Config.Fields
	fields          []Field
	public, private shape
}

// A shape is some of a kind's fields. A row holds one number for each.
type shape struct {
	columns  []column
	defaults []uint64 // a row
	plain    *plan
}

func newLayout(cfg Config) (*layout, error) {
	switch {
	case cfg.History < 0 || cfg.History > maxHistory:
		return nil, fmt.Errorf("replicate: History of %d is outside 0..%d", cfg.History, maxHistory)
	case cfg.MaxEntities < 0 || cfg.MaxEntities > maxMaxEntities:
		return nil, fmt.Errorf("replicate: MaxEntities of %d is outside 0..%d", cfg.MaxEntities, maxMaxEntities)
	case cfg.MaxMessage != 0 && cfg.MaxMessage < minMaxMessage:
		return nil, fmt.Errorf("replicate: MaxMessage of %d is less than %d", cfg.MaxMessage, minMaxMessage)
	case len(cfg.Kinds) > 0 && len(cfg.Fields) > 0:
		return nil, errors.New("replicate: Config has both Kinds and Fields; give only one")
	}
	l := &layout{
		byType:      map[reflect.Type]*kind{},
		history:     cmp.Or(cfg.History, defaultHistory),
		maxEntities: cmp.Or(cfg.MaxEntities, defaultMaxEntities),
		maxMessage:  cmp.Or(cfg.MaxMessage, defaultMaxMessage),
		chain:       cfg.Chain,
	}
	if len(cfg.Kinds) == 0 {
		if err := l.addKind("", cfg.Fields); err != nil {
			return nil, err
		}
	}
	for i, e := range cfg.Kinds {
		if e == nil || l.kindOf(e) != nil {
			return nil, fmt.Errorf("replicate: Kinds[%d] is %T, which is nil or listed twice", i, e)
		}
		if err := l.addKind(typeName(e), e.Fields()); err != nil {
			return nil, fmt.Errorf("%w, in %T", err, e)
		}
		l.byType[reflect.TypeOf(e)] = l.kinds[i]
	}
	l.fingerprint = crc32.ChecksumIEEE(l.describe())
	return l, nil
}

func typeName(e Entity) string {
	t := reflect.TypeOf(e)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Name()
}

func (l *layout) addKind(name string, fields []Field) error {
	k := &kind{index: len(l.kinds), name: name, fields: slices.Clone(fields)}
	for i, f := range fields {
		switch {
		case f.Bits < 1 || f.Bits > 64:
			return fmt.Errorf("replicate: field %q has %d Bits, outside 1..64", f.Name, f.Bits)
		case f.Float && f.Bits != 32:
			return fmt.Errorf("replicate: field %q is a Float, so it needs 32 Bits, not %d", f.Name, f.Bits)
		case f.Default>>f.Bits != 0:
			return fmt.Errorf("replicate: field %q has a Default of %d, which exceeds its %d Bits", f.Name, f.Default, f.Bits)
		}
		s, c := &k.public, newColumn(i, f)
		if f.Private {
			s = &k.private
		}
		s.columns, s.defaults = append(s.columns, c), append(s.defaults, c.number(f.Default))
	}
	k.public.plain, k.private.plain = plainPlan(&k.public), plainPlan(&k.private)
	l.kinds = append(l.kinds, k)
	return nil
}

// kindOf returns nil for a type that is not in Config.Kinds.
func (l *layout) kindOf(e Entity) *kind { return l.byType[reflect.TypeOf(e)] }

// describe returns all that the two sides must agree on.
func (l *layout) describe() []byte {
	b := binary.AppendUvarint([]byte{formatVersion}, uint64(l.history))
	for _, k := range l.kinds {
		b = appendText(b, k.name)
		b = binary.AppendUvarint(b, uint64(len(k.fields)))
		for _, f := range k.fields {
			var flags byte
			if f.Float {
				flags |= 1
			}
			if f.Private {
				flags |= 2
			}
			b = appendText(b, f.Name)
			b = binary.AppendUvarint(append(b, byte(f.Bits), flags), f.Default)
			b = appendText(b, f.Meaning)
		}
	}
	return b
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func (l *layout) tooMany() error {
	return fmt.Errorf("%w: raise MaxEntities from %d on both sides, or show the client fewer", ErrTooManyEntities, l.maxEntities)
}

// gather fills a row from an entity's codes.
func (s *shape) gather(row, codes []uint64) []uint64 {
	row = row[:0]
	for i := range s.columns {
		c := &s.columns[i]
		row = append(row, c.number(codes[c.field]))
	}
	return row
}

// scatter is the reverse of gather.
func (s *shape) scatter(codes, row []uint64) {
	for i := range s.columns {
		c := &s.columns[i]
		codes[c.field] = c.code(row[i])
	}
}

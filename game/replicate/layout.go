package replicate

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
)

const (
	defaultHistory, maxHistory         = 64, 1024
	defaultMaxEntities, maxMaxEntities = 4096, 1 << 20
	defaultMaxMessage, minMaxMessage   = 1100, 64
	defaultMaxListBytes                = 64 << 20
)

// A layout is a Config that has been checked. It never changes, but for the sheets of its shapes.
type layout struct {
	kinds       []*kind
	byType      map[reflect.Type]*kind
	fingerprint uint32

	lists, refs, lives bool // whether any kind has such

	settings
}

type settings struct {
	history, maxEntities, maxMessage int
	maxListBytes, maxStateBytes      int
	chain                            bool
}

// A kind is one list of fields. Its public and private fields travel apart.
type kind struct {
	index           int
	name            string // of its type, without the package; empty for Config.Fields
	since           int
	form            *form
	life            bool // whether its last field is one
	tail            bool // whether anything follows the public row of a record
	public, private shape

	newest *kind // in the layout of an older version, the same kind as Config has it
}

// listed returns the kind as Config has it.
func (k *kind) listed() *kind { return cmp.Or(k.newest, k) }

// A shape is some of a kind's fields. A row holds one number for each that is not a list.
type shape struct {
	columns  []column
	defaults []uint64 // a row
	plain    *plan
	lists    form
	sheet    *sheet // only in a World
}

func newLayout(cfg Config) (*layout, error) {
	switch {
	case cfg.History < 0 || cfg.History > maxHistory:
		return nil, fmt.Errorf("replicate: History of %d is outside 0..%d", cfg.History, maxHistory)
	case cfg.MaxEntities < 0 || cfg.MaxEntities > maxMaxEntities:
		return nil, fmt.Errorf("replicate: MaxEntities of %d is outside 0..%d", cfg.MaxEntities, maxMaxEntities)
	case cfg.MaxMessage != 0 && cfg.MaxMessage < minMaxMessage:
		return nil, fmt.Errorf("replicate: MaxMessage of %d is less than %d", cfg.MaxMessage, minMaxMessage)
	case cfg.MaxListBytes < 0:
		return nil, fmt.Errorf("replicate: MaxListBytes of %d is negative", cfg.MaxListBytes)
	case cfg.MaxStateBytes < 0:
		return nil, fmt.Errorf("replicate: MaxStateBytes of %d is negative", cfg.MaxStateBytes)
	case len(cfg.Kinds) > 0 && len(cfg.Fields) > 0:
		return nil, errors.New("replicate: Config has both Kinds and Fields; give only one")
	case len(cfg.Layout) > 0 && len(cfg.Kinds)+len(cfg.Fields) > 0:
		return nil, errors.New("replicate: Config has a Layout, so it may have neither Kinds nor Fields")
	}
	l := &layout{byType: map[reflect.Type]*kind{}}
	l.settings = settings{
		history:       cmp.Or(cfg.History, defaultHistory),
		maxEntities:   cmp.Or(cfg.MaxEntities, defaultMaxEntities),
		maxMessage:    cmp.Or(cfg.MaxMessage, defaultMaxMessage),
		maxListBytes:  cmp.Or(cfg.MaxListBytes, defaultMaxListBytes),
		maxStateBytes: cmp.Or(cfg.MaxStateBytes, math.MaxInt),
		chain:         cfg.Chain,
	}
	described := cfg.Layout
	if len(cfg.Kinds)+len(described) == 0 {
		described = []Kind{{Fields: cfg.Fields}}
	}
	for _, k := range described {
		f, err := newForm(k.Fields, 0)
		if err != nil {
			return nil, err
		}
		l.addKind(k.Name, k.Since, f)
	}
	for i, e := range cfg.Kinds {
		if e == nil || l.kindOf(e) != nil {
			return nil, fmt.Errorf("replicate: Kinds[%d] is %T, which is nil or listed twice", i, e)
		}
		f, err := newForm(e.Fields(), 0)
		if err != nil {
			return nil, fmt.Errorf("%w, in %T", err, e)
		}
		l.byType[reflect.TypeOf(e)] = l.addKind(typeName(e), sinceOf(e), f)
	}
	l.seal()
	return l, nil
}

// seal follows the last addKind.
func (l *layout) seal() { l.fingerprint = crc32.ChecksumIEEE(l.describe()) }

func typeName(e Entity) string {
	t := reflect.TypeOf(e)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Name()
}

func sinceOf(e Entity) int {
	if added, ok := e.(interface{ WireSince() int }); ok {
		return added.WireSince()
	}
	return 0
}

func (l *layout) addKind(name string, since int, f *form) *kind {
	k := &kind{index: len(l.kinds), name: name, since: since, form: f, tail: f.lists || f.private}
	for i, m := range f.members {
		if m.inPublicLists() {
			k.public.lists.add(m)
		}
		if m.inPrivateLists() {
			k.private.lists.add(m)
		}
		if m.item != nil {
			continue
		}
		k.life = m.Life
		s, c := &k.public, newColumn(i, m.Field)
		if m.Private {
			s = &k.private
		}
		s.columns, s.defaults = append(s.columns, c), append(s.defaults, c.number(m.Default))
	}
	k.public.plain, k.private.plain = plainPlan(&k.public), plainPlan(&k.private)
	l.kinds = append(l.kinds, k)
	l.lists = l.lists || f.lists
	l.refs = l.refs || f.refs
	l.lives = l.lives || k.life
	return k
}

// kindOf returns nil for a type that is not in Config.Kinds.
func (l *layout) kindOf(e Entity) *kind { return l.byType[reflect.TypeOf(e)] }

// describe returns all that the two sides must agree on.
func (l *layout) describe() []byte {
	b := binary.AppendUvarint([]byte{formatVersion}, uint64(l.history))
	for _, k := range l.kinds {
		b = appendText(b, k.name)
		b = k.form.describe(b)
	}
	return b
}

func (f *form) describe(b []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(f.members)))
	for _, m := range f.members {
		var flags byte
		for i, set := range [...]bool{m.Float, m.Private, m.item != nil, m.Life} {
			if set {
				flags |= 1 << i
			}
		}
		b = appendText(b, m.Name)
		b = binary.AppendUvarint(append(b, byte(m.Bits), flags), m.Default)
		b = appendText(b, m.Meaning)
		if m.item != nil {
			b = m.item.describe(binary.AppendUvarint(b, uint64(m.most)))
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

func (l *layout) tooLarge() error {
	return fmt.Errorf("%w: raise MaxListBytes from %d, or show the client less", ErrTooLarge, l.maxListBytes)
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

package replicate

// A filter takes out of a value what some client must not get. The zero value takes nothing.
type filter struct {
	version int    // unless it is zero, newer fields are left out
	public  bool   // private fields get their defaults
	view    *scope // unless it is nil, references to what is outside it become zero
}

// copy appends what is left of the value at the start of src, and returns the rest of src too.
func (x *filter) copy(dst []uint64, f *form, src []uint64) (_, rest []uint64) {
	for i := range f.members {
		dst, src = x.copyMember(dst, &f.members[i], src)
	}
	return dst, src
}

func (x *filter) copyMember(dst []uint64, m *member, src []uint64) (_, rest []uint64) {
	value, rest := m.cut(src)
	switch {
	case x.predates(m.Since):
	case x.public && m.Private, x.view != nil && m.ref && !x.view.has(value):
		dst = append(dst, m.Default)
	case m.item != nil && x.reaches(m.item):
		count := len(dst)
		dst = append(dst, 0)
		items := value[1:]
		for range value[0] {
			if !x.knowsKey(m, items) {
				items = items[m.item.size(items):]
				continue
			}
			dst, items = x.copy(dst, m.item, items)
			dst[count]++
		}
	default:
		dst = append(dst, value...)
	}
	return dst, rest
}

// knowsKey reports whether an item's key means the same without its newer fields.
// If not, it could repeat the key of another.
func (x *filter) knowsKey(list *member, item []uint64) bool {
	for i := range list.keys {
		key := &list.item.members[i]
		if x.predates(key.Since) && item[0] != key.Default {
			return false
		}
		_, item = key.cut(item)
	}
	return true
}

func (x *filter) predates(since int) bool { return x.version != 0 && x.version < since }

func (x *filter) reaches(f *form) bool {
	return x.predates(f.newest) || x.public && f.private || x.view != nil && f.refs
}

// widen appends a value of an older version, with defaults for the fields that it lacks.
func (f *form) widen(dst, src []uint64, version int) (_, rest []uint64) {
	for i := range f.members {
		m := &f.members[i]
		if m.Since > version {
			dst = append(dst, m.Default)
			continue
		}
		code := src[0]
		dst = append(dst, code)
		src = src[1:]
		for ; m.item != nil && code > 0; code-- {
			dst, src = m.item.widen(dst, src, version)
		}
	}
	return dst, src
}

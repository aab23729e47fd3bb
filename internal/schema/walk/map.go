package walk

import "github.com/gamewire/gamewire/internal/schema"

// A MapTarget is the part of a [Target] that reaches inside maps. Each method
// that takes a name declares what variables it needs with that as a suffix.
type MapTarget interface {
	// ForEntries prints a loop over a map.
	ForEntries(t *schema.Type, x Place, use Use, suffix string, body func(key, value Place))
	// ReadEntries prints a loop that, for as long as a set bit comes first, reads a key
	// and a value into a map. It refuses keys that do not rise, and too many.
	ReadEntries(t *schema.Type, x Place, suffix string, read Reading)
	// ReadRemovals is like ReadEntries, but removes each key, which must be there.
	ReadRemovals(t *schema.Type, x Place, suffix string, read Reading)
	// Lookup returns the value of a key, which may be used only if the map has it. It may print a declaration.
	Lookup(t *schema.Type, x, key Place, suffix string) Place
	// CopyKeys returns a statement that gives a map the keys of another, and values to overwrite.
	CopyKeys(x, from Place) string
	// MapCall returns a call of ContainsKey, CheckCount or Clear.
	MapCall(x Place, method string, args ...any) string
}

// A Reading prints the setting of a value from a reader, or from codes.
type Reading func(t *schema.Type, x Place)

// A Use is what the body of a loop does with a map.
type Use uint8

// The uses.
const (
	SortedKeys    Use = iota // reads the keys, in order
	SortedEntries            // reads the entries, in order
	Values                   // reads the values, in any order
	Changes                  // reads the keys and changes the values, in any order
)

// Entries prints a loop over a map.
func (w *Walker) Entries(t *schema.Type, x Place, use Use, body func(key, value Place)) {
	w.inLoop(t, func(suffix string) { w.Target.ForEntries(t, x, use, suffix, body) })
}

// inLoop gives loop the suffix of a loop's variables, and has the loops inside take another.
func (w *Walker) inLoop(t *schema.Type, loop func(suffix string)) {
	suffix := w.Local("")
	w.Loops = append(w.Loops, Loop{"i" + suffix, t.Elem})
	loop(suffix)
	w.Loops = w.Loops[:len(w.Loops)-1]
}

// known returns the condition that the writer's version has a key, or "" if all have.
// An entry is left out otherwise: as an older member, its key could repeat another.
func (w *Walker) known(t *schema.Type, key Place) string {
	if !t.Grown() {
		return ""
	}
	var all []Condition
	for _, m := range t.Enum.Members {
		if m.Since > 0 {
			member := w.Target.SetLeaf(t, Place{Setter: "%s"}, &schema.Value{Int: m.Value})
			all = append(all, Truth("("+key.Get+" != "+member+" || "+w.Target.Invoke("w", "Knows", m.Since)+")"))
		}
	}
	return AllOf(all...).Holds
}

// writeRun writes a set bit and a key for each entry that wanted gives no
// condition for or a true one, with its value unless only keys are used, and then a clear bit.
func (w *Walker) writeRun(t *schema.Type, x Place, use Use, wanted func(key, value Place) string) {
	w.Entries(t, x, use, func(key, value Place) {
		w.When(w.known(t.Key, key), func() {
			w.When(wanted(key, value), func() {
				w.Target.Do(w.Target.Invoke("w", "WriteBool", true))
				w.Write(t.Key, key)
				if use != SortedKeys {
					w.Write(t.Elem, value)
				}
			})
		})
	})
	w.Target.Do(w.Target.Invoke("w", "WriteBool", false))
}

func (w *Walker) writeMap(t *schema.Type, x Place) {
	w.Target.Do(w.Target.MapCall(x, "CheckCount", "w", t.Len))
	w.writeRun(t, x, SortedEntries, func(_, _ Place) string { return "" })
}

func (w *Walker) readEntries(t *schema.Type, x Place) {
	w.inLoop(t, func(suffix string) { w.Target.ReadEntries(t, x, suffix, w.Read) })
}

func (w *Walker) writeMapDelta(t *schema.Type, x, base Place) {
	w.Target.Do(w.Target.MapCall(x, "CheckCount", "w", t.Len))
	w.writeRun(t, base, SortedKeys, func(key, _ Place) string { return "!" + w.Target.MapCall(x, "ContainsKey", key) })
	suffix := w.Local("")
	w.writeRun(t, x, SortedEntries, func(key, value Place) string {
		old := w.Target.Lookup(t, base, key, suffix)
		return AllOf(Truth(w.Target.MapCall(base, "ContainsKey", key)), w.Same(t.Elem, value, old)).Negated
	})
}

func (w *Walker) readMapDelta(t *schema.Type, x, base Place) {
	w.Copy(t, x, base)
	w.Target.ReadRemovals(t, x, w.Local(""), w.Read)
	w.readEntries(t, x)
}

func (w *Walker) copyMap(t *schema.Type, x, from Place) {
	w.Target.Do(w.Target.CopyKeys(x, from))
	suffix := w.Local("")
	w.Entries(t, x, Changes, func(key, value Place) { w.Copy(t.Elem, value, w.Target.Lookup(t, from, key, suffix)) })
}

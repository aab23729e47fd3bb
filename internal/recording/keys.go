package recording

import (
	"fmt"
	"slices"
	"strings"
)

// A key is one of the two columns that say which row is which.
type key struct {
	flag  string   // that names the column; also the column's own name
	given string   // by that flag, or empty
	taken string   // by the other key's flag, or empty
	usual []string // other names that recordings use for it
}

// keys are the tick and the id, in that order.
type keys [2]key

func newKeys(c Choice) keys {
	return keys{
		{flag: "tick", given: c.Tick, taken: c.ID, usual: []string{"frame", "step"}},
		{flag: "id", given: c.ID, taken: c.Tick, usual: []string{"entity", "entity_id"}},
	}
}

// candidates returns the names that may be this key's. Its own name leaves no
// doubt: beside a tick, a frame is an animation's.
func (k key) candidates(names []string) []string {
	among := func(wanted ...string) (found []string) {
		for _, name := range wanted {
			if i := indexFold(names, name); i >= 0 && !strings.EqualFold(name, k.taken) {
				found = append(found, names[i])
			}
		}
		return found
	}
	if k.given != "" {
		return among(k.given)
	}
	if own := among(k.flag); own != nil {
		return own
	}
	return among(k.usual...)
}

// count returns how many of the keys have a candidate among the names.
func (ks keys) count(names []string) (n int) {
	for _, k := range ks {
		n += min(len(k.candidates(names)), 1)
	}
	return n
}

// settle finds the header's tick and id, or says how to name them.
func (t *table) settle() error {
	var causes []string
	for i, k := range t.keys {
		switch found := k.candidates(t.names); {
		case len(found) == 1:
			t.keyAt[i] = t.index(found[0])
		case len(found) > 1:
			causes = append(causes, fmt.Sprintf("the %s could be any of %s", k.flag, quoteAll(found)))
		case k.given != "":
			causes = append(causes, fmt.Sprintf("no header has the column %s, which --%s names", quote(k.given), k.flag))
		default:
			causes = append(causes, fmt.Sprintf("no header has the column %q", k.flag))
		}
	}
	if causes == nil {
		return nil
	}
	advice := "Say which columns they are with --tick NAME and --id NAME"
	if len(t.names) < 2 || slices.ContainsFunc(t.names, isNumber) {
		advice = "Give the file a header, with commas, semicolons or tabs between the names; --tick and --id say which two are the keys"
	}
	return errorAt(t.line, "%s; this line has %s%s. %s", strings.Join(causes, ", and "), quoteAll(t.names), encodingHint(t.names...), advice)
}

// reportKeys warns of each key that was taken by a usual name.
func (r *Recording) reportKeys(t *table) {
	for i, k := range t.keys {
		if name := t.names[t.keyAt[i]]; k.given == "" && !strings.EqualFold(name, k.flag) {
			r.warnf("%s: column %s is taken for the %s; --%s names another", r.Name, quote(name), k.flag, k.flag)
		}
	}
}

package walk

import (
	"strconv"

	"github.com/gamewire/gamewire/internal/schema"
)

// A Walker prints the bodies of generated methods through its Target.
type Walker struct {
	Target Target
	// Joins, if it is set, reports whether the Target writes and reads an array, a list
	// or a struct as it does a leaf. Fields of one version then share a condition too.
	Joins func(*schema.Type) bool

	// Where the walk is, for the Target to read.
	Field *schema.Field
	Loops []Loop // outermost first
}

// A Loop is one that the walk is inside.
type Loop struct {
	Index string
	Elem  *schema.Type
}

// Fields visits each field of a struct, and its place in the receiver.
func (w *Walker) Fields(s *schema.Struct, visit func(f *schema.Field, x Place)) {
	w.visit(s.Fields, visit)
}

func (w *Walker) visit(fields []*schema.Field, visit func(f *schema.Field, x Place)) {
	for _, f := range fields {
		w.Field = f
		visit(f, w.Target.FieldOf(Own, f))
	}
}

// Local returns a variable's name at the present depth of loops.
func (w *Walker) Local(name string) string {
	if len(w.Loops) == 0 {
		return name
	}
	return name + strconv.Itoa(len(w.Loops)+1)
}

// Items prints a loop over an array or a list. body gets the index, and a
// function that finds that item in this value or in another of its type.
func (w *Walker) Items(t *schema.Type, x Place, body func(i string, item func(Place) Place)) {
	w.inLoop(t, func(suffix string) {
		i := "i" + suffix
		w.Target.For(t, x, i, func() {
			body(i, func(of Place) Place { return w.Target.Item(t, of, i) })
		})
	})
}

// Flat visits what is inside all of a value's arrays, in the order of an entity's codes.
func (w *Walker) Flat(t *schema.Type, x Place, visit func(*schema.Type, Place)) {
	if t.Kind != schema.Array {
		visit(t, x)
		return
	}
	w.Items(t, x, func(_ string, item func(Place) Place) { w.Flat(t.Elem, item(x), visit) })
}

// When prints body under a condition, or by itself if that is empty.
func (w *Walker) When(condition string, body func()) {
	if condition == "" {
		body()
		return
	}
	w.Target.If(Branch{condition, body})
}

func (w *Walker) joins(t *schema.Type) bool { return w.Joins != nil && w.Joins(t) }

func (w *Walker) call(t *schema.Type, x Place, method string, args ...any) {
	w.Target.Do(w.Target.Call(t, x, method, args...))
}

func (w *Walker) readBool() string { return w.Target.Invoke("r", "ReadBool") }

// filled returns a branch that makes an optional value present, and sets it by body.
func (w *Walker) filled(condition string, o Option, body func()) Branch {
	return Branch{condition, func() {
		w.Target.Do(o.Fill)
		body()
	}}
}

func (w *Walker) emptied(condition string, o Option) Branch {
	return Branch{condition, func() { w.Target.Do(o.Empty) }}
}

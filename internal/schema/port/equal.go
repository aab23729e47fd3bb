package port

import (
	"strconv"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// require prints a return of false unless a condition holds.
func (c *Class) require(same walk.Condition) {
	c.walk.When(same.Negated, func() { c.Do("return false") })
}

// equal tests a field a statement, since compilers recurse on a chain of &&.
func (c *Class) equal(s *schema.Struct) {
	for _, same := range c.walk.Equal(s) {
		c.require(same)
	}
	c.Do("return true")
}

func (c target) Compare(t *schema.Type, x, y walk.Place) walk.Condition {
	if !t.Leaf() {
		return walk.Truth(c.comparers[t] + "(" + walk.Join(x, y) + ")")
	}
	var parts []walk.Condition
	for _, s := range c.scalars(t) {
		switch a, b := x.Get+s.member, y.Get+s.member; s.Kind {
		case schema.Bool, schema.Int, schema.Enumerated, schema.Flags:
			parts = append(parts, walk.Equals(a, b))
		case schema.Float, schema.String, schema.Bytes:
			parts = append(parts, walk.Truth(c.static("Wire", "Same", a, b)))
		case schema.Time:
			parts = append(parts, walk.Truth(c.call(s.codec, "Same", a, b)))
		default:
			parts = append(parts, walk.Equals(c.call(s.codec, "Encode", a), c.call(s.codec, "Encode", b)))
		}
	}
	return walk.AllOf(parts...)
}

// comparer prints the method that Compare calls for an array, a list or a map.
func (c *Class) comparer(t *schema.Type) {
	a, b, class := walk.Variable("a"), walk.Variable("b"), c.lang.Type(t)
	c.define("private static ", c.syntax.Bool, c.comparers[t], c.params(class, "a", class, "b"), func() {
		if size := strconv.Itoa(t.Len); t.Kind == schema.Array {
			c.require(walk.AllOf(walk.Equals(c.length(a), size), walk.Equals(c.length(b), size)))
		} else if t.Kind == schema.Map {
			c.require(walk.Truth(c.call("a", "SameKeys", b)))
		} else {
			c.require(walk.Equals(c.walk.Target.Count(a), c.walk.Target.Count(b)))
		}
		c.walk.Items(t, a, func(_ string, item func(walk.Place) walk.Place) {
			c.require(c.walk.Same(t.Elem, item(a), item(b)))
		})
		c.Do("return true")
	})
}

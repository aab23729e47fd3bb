package port

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// A map of the runtime is always in order of key, so every use of it is a loop over indexes.

func (c target) ForEntries(t *schema.Type, x walk.Place, _ walk.Use, suffix string, body func(key, value walk.Place)) {
	i := "i" + suffix
	c.For(t, x, i, func() { body(walk.Place{Get: c.call(x.Get, "KeyAt", i)}, c.lang.ValueAt(t, x.Get, i)) })
}

// readKey prints the reading of a map's key, and hands it to a statement.
func (c target) readKey(t *schema.Type, suffix, statement string, read walk.Reading) {
	if t.Leaf() {
		read(t, walk.Place{Get: `""`, Setter: statement}) // there is no text to reuse
		return
	}
	key := "k" + suffix
	c.Do(c.local(c.lang.Type(t), key, c.lang.Fresh(t)))
	read(t, walk.Variable(key))
	c.Do(fmt.Sprintf(statement, key))
}

func (c target) ReadEntries(t *schema.Type, x walk.Place, suffix string, read walk.Reading) {
	i := "i" + suffix
	c.control(fmt.Sprintf("for (%s; %s;)", c.local(c.syntax.Int, i, "-1"), c.call("r", "ReadBool")), func() {
		c.readKey(t.Key, suffix, i+" = "+c.call(x.Get, "Admit", "r", "%s", i, t.Len), read)
		read(t.Elem, c.lang.ValueAt(t, x.Get, i))
	})
}

func (c target) ReadRemovals(t *schema.Type, x walk.Place, suffix string, read walk.Reading) {
	c.control("while ("+c.call("r", "ReadBool")+")", func() { c.readKey(t.Key, suffix, c.call(x.Get, "Evict", "r", "%s"), read) })
}

func (c target) Lookup(t *schema.Type, x, key walk.Place, _ string) walk.Place {
	return walk.Place{Get: c.lang.Lookup(t, x.Get, key.Get)}
}

func (c target) CopyKeys(x, from walk.Place) string { return c.call(x.Get, "CopyKeys", from) }

func (c target) MapCall(x walk.Place, method string, args ...any) string {
	return c.call(x.Get, method, args...)
}

// A union's class has a field for each variant, and one of an enum that says which it holds.
type cases struct {
	field, enum, none string
	names             map[*schema.Field]string
}

func (c *Class) nameCases() {
	names := NewScope()
	c.cases = cases{
		field: c.scope.Take(c.lang.Member("Which")),
		enum:  c.scope.Take("Case"),
		none:  names.Take(c.lang.Enumerator("None")),
		names: map[*schema.Field]string{},
	}
	for _, f := range c.st.Fields {
		c.cases.names[f] = names.Take(c.lang.Enumerator(f.Name))
	}
}

func (c *Class) declareCases() {
	c.lang.Doc("What the union can hold.")
	c.Block("public enum "+c.cases.enum, func() {
		c.Documented("Nothing.", c.lang.Doc, c.cases.none+",")
		for _, f := range c.st.Fields {
			c.Documented("The field "+c.names[f]+".", c.lang.Doc, c.cases.names[f]+",")
		}
	})
	_, none := target{c}.Choice(walk.Own)
	declaration := "public " + fmt.Sprintf(c.syntax.Field, c.cases.enum, c.cases.field) + " = " + none + ";"
	c.Documented("Which field holds the value. The others mean nothing.", c.lang.Doc, declaration)
}

func (c target) Choice(value walk.Value) (choice walk.Place, none string) {
	return c.member(value, c.cases.field), c.cases.enum + "." + c.cases.none
}

func (c target) Variant(value walk.Value, f *schema.Field) walk.Option {
	choice, name := c.member(value, c.cases.field), c.cases.enum+"."+c.cases.names[f]
	return walk.Option{Present: walk.Equals(choice.Get, name), Value: c.FieldOf(value, f), Fill: choice.Set(name)}
}

func (c target) FailUnion(s *schema.Struct) string {
	return c.call("w", "Fail", Quote("the union "+s.Name+" holds none of its cases"))
}

package java

import (
	"fmt"
	"maps"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

var directions = [...]string{schema.Both: "BOTH", schema.ToServer: "TO_SERVER", schema.ToClient: "TO_CLIENT"}

func (l language) class(st *schema.Struct) {
	name, scope := l.classes[st.Name], port.NewScope(keywords, libraries, constants)
	maps.Copy(scope, l.types) // no constant may hide a type
	fields := scope.TakeAll(port.FieldNames(st, port.Camel))
	c := port.NewClass(l.Printer, l, st, name, fields, scope)

	l.Doc(st.Doc)
	interfaces := c.Interfaces("", func(st *schema.Struct) string { return l.classes[st.Name] })
	l.Block(fmt.Sprintf("public final class %s implements %s", name, interfaces), func() {
		c.Fields("final", assignable)
		l.Doc("The most bytes that encode and encodeDelta write.")
		l.Line("public static final int MAX_BYTES = %d, MAX_DELTA_BYTES = %d;", st.MaxBytes(), (st.MaxDeltaBits+7)/8)
		if st.Message != nil {
			l.describe("MessageType", "WIRE_TYPE", "", []string{l.message(st)})
		}
		if st.Entity {
			l.describe("EntityType", "WIRE_ENTITY", fmt.Sprintf("%q%s, %s::new,", st.Name, port.Since(st.Since), name), c.EntityFields())
		}
		c.Constants()
		l.Gap()
		l.Doc("Makes a value whose fields are zero, or their defaults.")
		l.Line("public %s() {}", name)
		if st.Message != nil {
			l.getter("MessageType", "wireType", "WIRE_TYPE")
		}
		if st.Entity {
			l.getter("EntityType", "wireEntity", "WIRE_ENTITY")
		}
		c.Methods()
	})
}

// message returns the arguments of a message's MessageType.
func (l language) message(st *schema.Struct) string {
	m, reply := st.Message, "null"
	if m.Reply != nil {
		reply = l.classes[m.Reply.Name] + ".WIRE_TYPE"
	}
	return fmt.Sprintf("%q, %s, %d, %s.Direction.%s, MAX_BYTES, %s, %s, %s::new", st.Name, l.Long(int64(m.ID)), m.Channel,
		l.Runtime("MessageType"), directions[m.Direction], reply, l.Unsigned(m.Layout), l.classes[st.Name]) + port.Since(m.Since)
}

func (l language) describe(class, constant, first string, rest []string) {
	l.Gap()
	l.List(fmt.Sprintf("public static final %s %s = new %[1]s(%[3]s", l.Runtime(class), constant, first), rest)
}

func (l language) getter(class, method, constant string) {
	l.Gap()
	l.Add(l.Syntax().Inherit)
	l.Block(fmt.Sprintf("public %s %s()", l.Runtime(class), method), func() { l.Line("return %s;", constant) })
}

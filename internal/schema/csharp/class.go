package csharp

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

var directions = [...]string{schema.Both: "Both", schema.ToServer: "ToServer", schema.ToClient: "ToClient"}

func (f *file) class(st *schema.Struct) {
	name := f.classes[st.Name]
	lang := language{f, port.NewScope(members, name), map[string]string{}}
	fields := lang.scope.TakeAll(port.FieldNames(st, func(name string) string { return name }))
	for i, field := range st.Fields {
		if field.Type.Enum != nil {
			lang.enums[fields[i]] = field.Type.Enum.Name
		}
	}
	c := port.NewClass(f.Printer, lang, st, name, fields, lang.scope)

	f.Gap()
	f.Doc(st.Doc)
	interfaces := c.Interfaces("I", func(st *schema.Struct) string { return f.classes[st.Name] })
	f.Block(fmt.Sprintf("public sealed partial class %s : %s", name, interfaces+lang.sceneInterfaces(st)), func() {
		c.Fields("readonly", assignable)
		f.Doc("The most bytes that Encode and EncodeDelta write.")
		f.Line("public const int MaxBytes = %d, MaxDeltaBytes = %d;", st.MaxBytes(), (st.MaxDeltaBits+7)/8)
		if st.Message != nil {
			lang.message(st, name)
		}
		if st.Entity {
			f.Gap()
			class := lang.Runtime("EntityType")
			f.List(fmt.Sprintf("public static readonly %s WireEntity = new %[1]s(%q%s, () => new %s(),", class, st.Name, port.Since(st.Since), name), c.EntityFields())
			f.Gap()
			f.Line("%s %s.WireEntity => WireEntity;", class, lang.Runtime("IEntity"))
		}
		c.Constants()
		c.Methods()
		lang.roles(st, c.FieldName)
	})
}

func (l language) message(st *schema.Struct, name string) {
	m, class, reply := st.Message, l.Runtime("MessageType"), "null"
	if m.Reply != nil {
		reply = l.expression(m.Reply.Name) + ".WireType"
	}
	l.Gap()
	l.List(fmt.Sprintf("public static readonly %s WireType = new %[1]s(", class), []string{
		fmt.Sprintf("%q, id: %d, channel: %d, %s.%s, MaxBytes", st.Name, m.ID, m.Channel, l.Runtime("MessageDirection"), directions[m.Direction]),
		fmt.Sprintf("reply: %s, layout: %s, () => new %s()%s", reply, l.Unsigned(m.Layout), name, port.Since(m.Since)),
	})
	l.Gap()
	l.Line("%s %s.WireType => WireType;", class, l.Runtime("IMessage"))
}

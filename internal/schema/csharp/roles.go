package csharp

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

// sceneInterfaces returns the further interfaces of a class, which roles implements.
func (l language) sceneInterfaces(st *schema.Struct) (list string) {
	if st.InEntity && st.Position() != nil {
		list += ", " + l.Runtime("IPositioned")
	}
	if st.InEntity && port.Rotation(st) != nil {
		list += ", " + l.Runtime("IRotated")
	}
	if st.InEntity && st.Parent() != nil {
		list += ", " + l.Runtime("IChild")
	}
	return list
}

// roles prints the members by which a scene handles an entity whose type it does not know.
func (l language) roles(st *schema.Struct, fieldName func(*schema.Field) string) {
	if st.Entity {
		l.Gap()
		for _, method := range []string{"WireAdvance", "WireBlend"} {
			l.Line("void %s.%s(%s from, %[3]s to, double t) => %[2]s((%[4]s)from, (%[4]s)to, t);",
				l.Runtime("IBlended"), method, l.Runtime("IEntity"), l.classes[st.Name])
		}
		l.Line("void %s.WireCopy(%s other) => CopyFrom((%s)other);", l.Runtime("IBlended"), l.Runtime("IEntity"), l.classes[st.Name])
		l.Line("bool %s.WireEqual(%s other) => Equal((%s)other);", l.Runtime("IBlended"), l.Runtime("IEntity"), l.classes[st.Name])
	}
	if f := st.Position(); f != nil && st.InEntity {
		l.accessor(l.Runtime("Vec3"), "WirePosition", l.position(f, fieldName(f)))
	}
	if f := port.Rotation(st); f != nil && st.InEntity {
		value := fieldName(f)
		if f.Type.Kind == schema.Nested {
			value += ".WireRotation()"
		}
		l.accessor(l.Runtime("Quat"), "WireRotation", value)
	}
	if f := st.Parent(); f != nil && st.InEntity {
		method := ".WireParent()"
		if f.Parent {
			method = ".Untyped()"
		}
		l.accessor(fmt.Sprintf("%s<%s>", l.Runtime("Ref"), l.Runtime("IEntity")), "WireParent", fieldName(f)+method)
	}
}

func (l language) accessor(result, name, value string) {
	l.Gap()
	l.Add(l.Syntax().Inherit)
	l.Line("public %s %s() => %s;", result, name, value)
}

func (l language) position(f *schema.Field, name string) string {
	if !f.Position {
		return name + ".WirePosition()"
	}
	axes, cast := f.Type.Len, ""
	if f.Type.Kind == schema.Nested {
		axes, cast = len(f.Type.Struct.Fields), "(float)"
	}
	parts := []string{"0", "0", "0"}
	for i, axis := range []string{"X", "Y", "Z"}[:axes] {
		parts[i] = cast + name + "." + axis
	}
	return fmt.Sprintf("new %s(%s)", l.Runtime("Vec3"), strings.Join(parts, ", "))
}

// listed returns a call that gives the Schema an expression for each of some structs, if there are any.
func listed(method string, structs []*schema.Struct, spell func(name string) string) string {
	var all []string
	for _, st := range structs {
		all = append(all, spell(st.Name))
	}
	if all == nil {
		return ""
	}
	return "." + method + "(" + strings.Join(all, ", ") + ")"
}

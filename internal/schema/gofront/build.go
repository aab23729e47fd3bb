package gofront

import (
	"go/types"

	"github.com/gamewire/gamewire/internal/schema"
)

// build makes a schema of the marked types and all that they hold.
func (p *source) build() *schema.Schema {
	p.schema = schema.Schema{Package: p.name, Declared: p.declared}
	p.structs = map[structKey]*builder{}
	p.hints = map[*schema.Struct]string{}
	p.enums = map[*types.TypeName]*schema.Enum{}
	p.foreignEnums = map[*types.TypeName]*schema.Enum{}
	p.unions = map[*types.TypeName]*schema.Struct{}
	p.homes = map[*types.Package]*source{}
	for _, m := range p.marks {
		if m.isEnum() {
			p.markEnum(m)
		} else if m.verb == "union" {
			p.declareUnion(m)
		}
	}
	for _, m := range p.marks {
		if m.verb == "union" {
			p.addVariants(m)
		} else if !m.isEnum() {
			p.markStruct(m)
		}
	}
	for name, m := range p.members {
		if !m.used {
			p.mistakes.Add(m.pos, "%s is not an exported constant of a type that is marked enum or flags", name)
		}
	}
	p.nameStandIns()
	return &p.schema
}

// marked returns the type under a directive, or nil after reporting a mistake.
func (p *source) marked(m mark) *types.TypeName {
	obj, _ := p.pkg.Scope().Lookup(m.typeName).(*types.TypeName)
	switch {
	case obj == nil || p.pos(obj.Pos()) != p.declared[m.typeName]:
		p.mistakes.Add(m.pos, "%s must be declared once, and have a name", m.typeName)
	case isInvalid(obj.Type()):
		p.mistakes.Add(p.pos(obj.Pos()), "%s: %s", m.typeName, p.explain(p.pos(obj.Pos())))
	case !isPlain(obj) && (!m.isEnum() || !p.isForeignAlias(obj)):
		p.mistakes.Add(m.pos, "%s is an alias or is generic; mark a plain type", m.typeName)
	default:
		return obj
	}
	return nil
}

func (p *source) isForeignAlias(obj *types.TypeName) bool {
	named, ok := types.Unalias(obj.Type()).(*types.Named)
	return ok && named.Obj().Pkg() != p.pkg && named.TypeParams() == nil
}

func isInvalid(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }

func isPlain(obj *types.TypeName) bool {
	named, ok := obj.Type().(*types.Named)
	return ok && !obj.IsAlias() && named.TypeParams() == nil
}

func isStruct(obj *types.TypeName) bool {
	_, ok := obj.Type().Underlying().(*types.Struct)
	return ok && isPlain(obj)
}

func (p *source) markStruct(m mark) {
	obj := p.marked(m)
	if obj == nil {
		return
	}
	if !isStruct(obj) {
		p.mistakes.Add(m.pos, "%s is not a struct, so it cannot be marked %s", m.typeName, m.verb)
		return
	}
	if p.isTime(obj.Type()) {
		p.mistakes.Add(m.pos, "%s is a time, so it cannot be marked %s; mark a struct that has it as a field", m.typeName, m.verb)
		return
	}
	if !obj.Exported() {
		p.mistakes.Add(p.pos(obj.Pos()), "%s is marked %s, so its name must begin with a capital", m.typeName, m.verb)
		return
	}
	switch s := p.structOf(obj); {
	case m.verb != "message":
		p.markRole(s, m)
	case s.Message != nil:
		p.mistakes.Add(m.pos, "%s is marked as a message twice; put its options on one line", m.typeName)
	default:
		s.Message = p.message(m)
	}
}

// markRole marks a struct as anything but a message.
func (p *source) markRole(s *schema.Struct, m mark) {
	since, err := m.since()
	if err != nil {
		p.mistakes.Add(m.pos, "%s: %v", m.typeName, err)
	} else if (s.Entity || s.Value) && since != s.Since {
		p.mistakes.Add(m.pos, "%s: give this directive the same since=N as the other", m.typeName)
	}
	s.Since = since
	switch m.verb {
	case "entity":
		s.Entity = true
	case "value":
		s.Value = true
	case "input":
		s.Value = true
		s.Input = true
	}
}

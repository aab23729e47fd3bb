package gofront

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// markEnum reads an enum of this package. Its directive may stand above an alias
// of another package's type, or a type declared over one, and adopt its constants.
func (p *source) markEnum(m mark) {
	obj := p.marked(m)
	if obj == nil {
		return
	}
	own := obj
	if named, ok := types.Unalias(obj.Type()).(*types.Named); ok {
		own = named.Obj()
	}
	if !isInteger(own) || p.enums[own] != nil {
		p.mistakes.Add(m.pos, "%s must be an integer type, marked once as enum or flags", m.typeName)
		return
	}
	withMembers := own
	if over := p.declaredOver(m.spec); over != nil && len(p.constants(own)) == 0 {
		withMembers = over
	}
	p.enums[own] = p.buildEnum(withMembers, p.decl(obj), m.verb)
}

func isInteger(obj *types.TypeName) bool {
	basic, _ := obj.Type().Underlying().(*types.Basic)
	return basic != nil && basic.Info()&types.IsInteger != 0 && widths[basic.Kind()] != 0
}

// declaredOver returns U of "type T U", if that is a named type.
func (p *source) declaredOver(spec *ast.TypeSpec) *types.TypeName {
	if named, ok := types.Unalias(p.info.TypeOf(spec.Type)).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// enumOf returns the enum that a type is, or nil if it is a plain integer.
//
// Another package's directive counts only in the structs of other packages.
// Here it must be adopted, since shipped builds send such a field as an integer.
func (r *resolver) enumOf(obj *types.TypeName) *schema.Enum {
	if e := r.enums[obj]; e != nil || obj.Pkg() == r.pkg || r.owner.obj.Pkg() == r.pkg || !isInteger(obj) {
		return e
	}
	if r.foreignEnums[obj] == nil {
		marks := r.home(obj.Pkg()).marks
		at := slices.IndexFunc(marks, func(m mark) bool { return m.typeName == obj.Name() && m.isEnum() })
		if at < 0 {
			return nil
		}
		r.foreignEnums[obj] = r.buildEnum(obj, r.declAt(obj, r.field.Pos), marks[at].verb)
		r.foreignEnums[obj].Go = r.goType(obj)
	}
	return r.foreignEnums[obj]
}

func (p *source) buildEnum(obj *types.TypeName, decl schema.Decl, verb string) *schema.Enum {
	basic := obj.Type().Underlying().(*types.Basic)
	e := &schema.Enum{Decl: decl, Flags: verb == "flags", Width: widths[basic.Kind()], Signed: isSigned(basic)}
	for _, c := range p.constants(obj) {
		value, exact := constant.Int64Val(constant.ToInt(c.Val()))
		if bits, fits := constant.Uint64Val(constant.ToInt(c.Val())); e.Flags && fits {
			value, exact = int64(bits), true
		}
		member := schema.Member{Decl: p.declAt(c, decl.Pos), Value: value}
		switch {
		case c.Val().Kind() == constant.Unknown:
			p.mistakes.Add(member.Pos, "%s: %s", c.Name(), p.explain(member.Pos))
		case !exact:
			p.mistakes.Add(member.Pos, "%s: the members of an enum must fit in int64", c.Name())
		}
		e.Members = append(e.Members, member)
	}
	home := p.home(obj.Pkg())
	for i, member := range e.Members {
		if m := home.members[member.Name]; m != nil {
			m.used = true
			if err := m.apply(e, &e.Members[i]); err != nil {
				p.mistakes.Add(member.Pos, "%s: %v", member.Name, err)
			}
		}
	}
	p.schema.Enums = append(p.schema.Enums, e)
	return e
}

// constants returns the exported constants of a type in its own package, in the order of the source.
func (p *source) constants(of *types.TypeName) (all []*types.Const) {
	if of.Pkg() != p.pkg {
		// So far it may hold only what the direct imports mention.
		if _, err := p.imports.Import(of.Pkg().Path()); err != nil {
			return nil
		}
	}
	scope := of.Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Exported() && !isInvalid(c.Type()) && types.Identical(c.Type(), of.Type()) {
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return all
}

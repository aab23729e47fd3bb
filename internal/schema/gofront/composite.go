package gofront

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// mapOf takes the map's bound, then the key's options, and leaves the rest to the value.
func (r *resolver) mapOf(t *types.Map) (*schema.Type, error) {
	bound, err := r.tag.bound("map")
	if err != nil {
		return nil, err
	}
	keys := *r
	keys.tag = new(tag)
	if text, ok := r.tag.take("key"); ok {
		if keys.tag, err = parseTag(fmt.Sprintf("wire:%q", text)); err != nil {
			return nil, errors.New("a key's option is key=LO..HI or key=varint")
		}
	}
	array, _ := t.Key().Underlying().(*types.Array)
	switch {
	case isWire(t.Key(), "Ref"):
		return nil, errors.New("a wire.Ref cannot be a map's key, since every one whose target a client cannot see reads as zero; " +
			"put it in the value, or use a list of structs")
	case !isBasic(t.Key(), types.IsInteger|types.IsString) && (array == nil || !isBasic(array.Elem(), types.IsInteger)):
		return nil, fmt.Errorf("a map's key is an integer, an enum, a string or an array of integers, and %s is none; "+
			"use one of those, or a list of structs", r.spell(t.Key()))
	case isBasic(t.Key(), types.IsString) && r.tag.has("max"):
		text, _ := r.tag.take("max")
		keys.tag.options = append(keys.tag.options, option{"max", text, "max=" + text})
	}
	key, err := keys.resolve(t.Key())
	if err == nil {
		err = keys.tag.finish(key)
	}
	if err != nil {
		return nil, fmt.Errorf("its key: %w", err)
	}
	return r.around(&schema.Type{Kind: schema.Map, Len: bound, Key: key}, t.Elem())
}

// isBasic reports whether a type has one of some properties. So has one that did not compile, whose own error says more.
func isBasic(t types.Type, properties types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && (basic.Info()&properties != 0 || isInvalid(basic))
}

// isWire reports whether a type is an instance of a generic type of package wire.
func isWire(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.TypeArgs().Len() == 1 && named.Obj().Pkg().Path() == wirePath && named.Obj().Name() == name
}

// emptyStruct returns the struct of Go's struct{}, which makes a set of a map.
func (p *source) emptyStruct(at schema.Pos) *schema.Struct {
	if p.empty == nil {
		p.empty = &schema.Struct{Decl: schema.Decl{Name: "Empty", Pos: at}, Go: schema.GoType{Name: "struct{}"}}
		p.schema.Structs = append(p.schema.Structs, p.empty)
	}
	return p.empty
}

// reference returns the type of a wire.Ref. Finish checks that its target is an entity.
func (r *resolver) reference(to types.Type) (*schema.Type, error) {
	named, _ := types.Unalias(to).(*types.Named)
	if named == nil || !r.isOwnStruct(named.Obj()) {
		return nil, fmt.Errorf("a wire.Ref refers to an entity of this package, and %s is none; write wire.Ref[NAME]", r.spell(to))
	}
	return &schema.Type{Kind: schema.Reference, Target: r.structOf(named.Obj())}, nil
}

// isOwnStruct reports whether a type can have generated methods.
func (p *source) isOwnStruct(obj *types.TypeName) bool {
	return obj.Pkg() == p.pkg && obj.Exported() && isStruct(obj) && !p.isTime(obj.Type())
}

// declareUnion makes a union known before any struct is read, since one may hold it.
func (p *source) declareUnion(m mark) {
	obj := p.marked(m)
	switch {
	case obj == nil:
	case !types.IsInterface(obj.Type()) || !obj.Exported() || p.unions[obj] != nil:
		p.mistakes.Add(m.pos, "%s must be an exported interface, marked once as a union", m.typeName)
	case len(m.options) == 0:
		p.mistakes.Add(m.pos, "%s: list its variants, as in %sunion Walk Shoot", m.typeName, directivePrefix)
	default:
		p.unions[obj] = &schema.Struct{Decl: p.declAt(obj, m.pos), Union: true}
		p.schema.Structs = append(p.schema.Structs, p.unions[obj])
	}
}

// addVariants gives a union a field for each struct that its directive names.
func (p *source) addVariants(m mark) {
	obj, _ := p.pkg.Scope().Lookup(m.typeName).(*types.TypeName)
	union := p.unions[obj]
	if union == nil || union.Fields != nil {
		return
	}
	since := 0
	for i, name := range m.options {
		if text, ok := strings.CutPrefix(name, "since="); ok {
			version, err := parseSince(text)
			if err != nil || version <= since || i == 0 || i == len(m.options)-1 {
				p.mistakes.Add(m.pos, "%s: put since=N, with N rising from 2, before the variants that each version added, as in %sunion Walk since=2 Fly",
					m.typeName, directivePrefix)
			}
			since = version
			continue
		}
		variant, _ := p.pkg.Scope().Lookup(name).(*types.TypeName)
		if variant == nil || !p.isOwnStruct(variant) || slices.Index(m.options, name) < i {
			p.mistakes.Add(m.pos, "%s: %q must be an exported struct of this package, listed once", m.typeName, name)
			continue
		}
		s := p.structOf(variant)
		for method := range obj.Type().Underlying().(*types.Interface).Methods() {
			own, _, _ := types.LookupFieldOrMethod(variant.Type(), true, p.pkg, method.Name())
			generated := method.Name() == "WireType" || slices.Contains(s.GoMethods(), method.Name())
			if !generated && (own == nil || !types.Identical(own.Type(), method.Type())) {
				p.mistakes.Add(m.pos, "%s: *%s does not implement it; give it the method %s", m.typeName, name, method.Name())
			}
		}
		union.Fields = append(union.Fields, &schema.Field{
			Decl:  schema.Decl{Name: name, Pos: m.pos},
			Type:  &schema.Type{Kind: schema.Nested, Struct: s},
			Since: since,
		})
	}
}

// roles takes the options that say what a field is to an entity.
func (t *tag) roles(f *schema.Field) error {
	f.Position = t.flag("position")
	f.Parent = t.flag("parent")
	switch text, given := t.take("blend"); {
	case text == "line":
		f.Blend = schema.Line
	case text == "step":
		f.Blend = schema.Step
	case given:
		return fmt.Errorf("blend=%s must be line or step", text)
	}
	return nil
}

package gofront

import (
	"errors"
	"fmt"
	"go/types"
	"math"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

const wirePath = "github.com/gamewire/gamewire/game/wire"

// widths has the kinds of number that can be sent.
var widths = map[types.BasicKind]int{
	types.Int8: 8, types.Int16: 16, types.Int32: 32, types.Int64: 64, types.Int: 64,
	types.Uint8: 8, types.Uint16: 16, types.Uint32: 32, types.Uint64: 64, types.Uint: 64,
	types.Float32: 32, types.Float64: 64,
}

func isSigned(t *types.Basic) bool { return t.Info()&types.IsUnsigned == 0 }

// A resolver works inwards through one field's type. Each layer takes the
// options that it understands out of the field's tag.
type resolver struct {
	*source
	owner *builder
	field *schema.Field
	tag   *tag
	at    schema.Pos     // where the present layer was written
	open  []*types.Named // the named layers so far
}

func (r *resolver) resolve(t types.Type) (*schema.Type, error) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return r.named(t)
	case *types.Basic:
		return r.basic(t)
	case *types.Pointer:
		return r.around(&schema.Type{Kind: schema.Optional, Go: schema.GoType{Pointer: true}}, t.Elem())
	case *types.Array:
		if t.Len() < 0 {
			return nil, errors.New(r.explain(r.at))
		}
		n := int(min(t.Len(), math.MaxInt32))
		if types.Identical(t.Elem(), types.Typ[types.Float32]) {
			if geometry, err := r.tag.geometry(n); geometry != nil || err != nil {
				return geometry, err
			}
		}
		return r.around(&schema.Type{Kind: schema.Array, Len: n}, t.Elem())
	case *types.Slice:
		bound, err := r.tag.bound("list")
		if err != nil {
			return nil, err
		}
		if types.Identical(t.Elem(), types.Typ[types.Uint8]) && !r.tag.has(rangeKey) {
			return &schema.Type{Kind: schema.Bytes, Len: bound}, nil
		}
		return r.around(&schema.Type{Kind: schema.List, Len: bound}, t.Elem())
	case *types.Map:
		return r.mapOf(t)
	case *types.Struct:
		if t.NumFields() == 0 {
			return &schema.Type{Kind: schema.Nested, Struct: r.emptyStruct(r.field.Pos)}, nil
		}
		if r.owner.obj.Pkg() == r.pkg {
			return nil, errors.New("a struct needs a name to be sent; declare it as a type")
		}
	}
	return nil, r.unsupported(t)
}

func (r *resolver) unsupported(t types.Type) error {
	if r.owner.obj.Pkg() != r.pkg {
		return &opaqueError{cause: fmt.Errorf("it holds a %s", r.spell(t))}
	}
	if types.IsInterface(t) {
		return fmt.Errorf(`%s cannot be sent; use an interface of this package that lists its structs, as in %sunion Walk Shoot, or tag the field wire:"-"`,
			r.spell(t), directivePrefix)
	}
	return fmt.Errorf(`%s cannot be sent; tag it wire:"-" to leave it out`, r.spell(t))
}

func (r *resolver) around(outer *schema.Type, elem types.Type) (_ *schema.Type, err error) {
	outer.Elem, err = r.resolve(elem)
	return outer, err
}

func (r *resolver) named(t *types.Named) (*schema.Type, error) {
	obj := t.Obj()
	local := obj.Pkg() == r.pkg
	_, pointer := t.Underlying().(*types.Pointer)
	switch {
	case isWire(t, "Optional"):
		return r.around(&schema.Type{Kind: schema.Optional}, t.TypeArgs().At(0))
	case isWire(t, "Ref"):
		return r.reference(t.TypeArgs().At(0))
	case r.unions[obj] != nil:
		return &schema.Type{Kind: schema.Union, Struct: r.unions[obj]}, nil
	case local && types.IsInterface(t):
		return nil, fmt.Errorf(`%s is an interface; list its structs above it, as in %sunion Walk Shoot, or tag the field wire:"-"`, obj.Name(), directivePrefix)
	case t.TypeParams() != nil && r.owner.obj.Pkg() == r.pkg:
		return nil, fmt.Errorf("a generic type cannot be sent as it is; declare `type Name %s`, and use that", r.spell(t))
	case obj.Pkg() == nil || t.TypeParams() != nil || pointer || types.IsInterface(t) || !r.canName(obj):
		return nil, r.unsupported(t)
	case slices.Contains(r.open, t):
		return nil, fmt.Errorf("%s is recursive, so its size is unbounded; refer to items of a list by index", obj.Name())
	case r.isTime(t):
		return &schema.Type{Kind: schema.Time, Go: r.goType(obj)}, nil
	case isStruct(obj):
		return r.nested(obj)
	}
	if e := r.enumOf(obj); e != nil && e.Flags {
		return &schema.Type{Kind: schema.Flags, Enum: e}, nil
	} else if e != nil {
		return &schema.Type{Kind: schema.Enumerated, Enum: e}, nil
	}
	if r.open = append(r.open, t); local {
		r.at = r.pos(obj.Pos())
	}
	resolved, err := r.resolve(t.Underlying())
	if err != nil {
		return nil, err
	}
	resolved.Go = r.goType(obj)
	return resolved, nil
}

func (r *resolver) basic(t *types.Basic) (*schema.Type, error) {
	switch kind, width := t.Kind(), widths[t.Kind()]; {
	case kind == types.Invalid:
		return nil, errors.New(r.explain(r.at))
	case kind == types.Bool:
		return &schema.Type{Kind: schema.Bool}, nil
	case kind == types.String:
		bound, err := r.tag.bound("string")
		return &schema.Type{Kind: schema.String, Len: bound}, err
	case width == 0:
		return nil, r.unsupported(t)
	case t.Info()&types.IsFloat != 0:
		return r.tag.float(width)
	default:
		integer := &schema.Type{Kind: schema.Int, Width: width, Signed: isSigned(t)}
		if kind == types.Int || kind == types.Uint {
			integer.Go.Name = t.Name()
		}
		return integer, r.tag.integer(integer)
	}
}

package gofront

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// A structKey tells apart the structs of the schema that one Go type yields.
type structKey struct {
	obj     *types.TypeName
	options string // what the field that holds it hands down
}

// A builder reads the fields of one struct.
//
// A mistake in a field of this package is reported at that field. One in a field
// of another package, or in options that were handed down, is returned, and so
// reaches the line that the user can mend.
type builder struct {
	*source
	obj    *types.TypeName
	result *schema.Struct
	at     schema.Pos // the user's line that led here

	handed []option // for each field with no tag of its own
	taken  []option // those of them that a field has used
}

// structOf returns the struct of a type that a directive names.
func (p *source) structOf(obj *types.TypeName) *schema.Struct {
	b, err := p.buildStruct(obj, p.pos(obj.Pos()), nil)
	if err != nil {
		p.mistakes.Add(p.pos(obj.Pos()), "%v; do so in a field of a struct of your own, and mark that struct instead", err)
	}
	return b.result
}

// nested returns the struct inside a field, and takes the options that its fields have used.
func (r *resolver) nested(obj *types.TypeName) (*schema.Type, error) {
	b, err := r.buildStruct(obj, r.field.Pos, r.tag.handDown())
	if err != nil {
		return nil, err
	}
	for _, o := range b.taken {
		r.tag.take(o.key)
	}
	if len(b.handed) > 0 && r.hints[b.result] == "" {
		r.hints[b.result] = r.owner.result.Name + r.field.Name
	}
	return &schema.Type{Kind: schema.Nested, Struct: b.result}, nil
}

func (p *source) buildStruct(obj *types.TypeName, at schema.Pos, handed []option) (*builder, error) {
	key := structKey{obj, fmt.Sprint(handed)}
	if b := p.structs[key]; b != nil {
		return b, nil
	}
	b := &builder{source: p, obj: obj, at: at, handed: handed, result: &schema.Struct{Decl: p.declAt(obj, at)}}
	b.result.Name = exported(obj.Name())
	if obj.Pkg() != p.pkg || !obj.Exported() || len(handed) > 0 {
		b.result.Go = p.goType(obj)
	}
	p.structs[key] = b
	if err := b.addFields(obj.Type().Underlying().(*types.Struct)); err != nil {
		delete(p.structs, key) // so that each use of it is reported
		return b, err
	}
	p.schema.Structs = append(p.schema.Structs, b.result)
	return b, nil
}

func (b *builder) addFields(body *types.Struct) error {
	for i := range body.NumFields() {
		v := body.Field(i)
		tag, err := parseTag(body.Tag(i))
		inherits := err == nil && len(tag.options) == 0 && len(b.handed) > 0
		if err == nil && !tag.skip && v.Name() != "_" {
			err = b.addField(v, tag, inherits)
		}
		switch {
		case err == nil:
		case v.Pkg() == b.pkg && !inherits:
			b.mistakes.Add(b.pos(v.Pos()), "%s.%s: %v", b.obj.Name(), v.Name(), err)
		case errors.As(err, new(*opaqueError)):
			return &opaqueError{b.spell(b.obj.Type()), err}
		default:
			return fmt.Errorf("%s.%s: %w", b.spell(b.obj.Type()), v.Name(), err)
		}
	}
	return nil
}

func (b *builder) addField(v *types.Var, tag *tag, inherits bool) (err error) {
	switch local := v.Pkg() == b.pkg; {
	case v.Exported() || v.Embedded() && local:
	case local:
		return errors.New(`it is not exported; export it, or tag it wire:"-" to leave it out`)
	default:
		return b.addPromoted(v)
	}
	f := &schema.Field{Decl: b.declAt(v, b.at), GoName: v.Name(), Private: tag.flag("private")}
	f.Name = exported(v.Name())
	if f.Since, err = tag.since(); err != nil {
		return err
	}
	if err := tag.roles(f); err != nil {
		return err
	}
	if inherits {
		tag.options = slices.Clone(b.handed)
		tag.chooseAxis(strings.ToLower(v.Name()))
	}
	r := resolver{source: b.source, owner: b, field: f, tag: tag, at: f.Pos}
	if f.Type, err = r.resolve(v.Type()); err != nil {
		return err
	}
	if inherits {
		b.noteTaken(tag)
	}
	if text, ok := tag.take("default"); ok {
		if f.Default, err = parseDefault(f.Type, text); err != nil {
			return err
		}
	}
	if err := tag.finish(f.Type); err != nil {
		return err
	}
	b.result.Fields = append(b.result.Fields, f)
	return nil
}

// addPromoted adds the fields of an unexported struct that another package has
// embedded. Go code here can reach them only by their own names.
func (b *builder) addPromoted(v *types.Var) error {
	body, ok := v.Type().Underlying().(*types.Struct)
	if !ok || !v.Embedded() {
		return &opaqueError{cause: fmt.Errorf("its field %s is not exported", v.Name())}
	}
	for inner := range body.Fields() {
		found, _, _ := types.LookupFieldOrMethod(b.obj.Type().Underlying(), true, b.pkg, inner.Name())
		if inner.Exported() && found != inner {
			return &opaqueError{cause: fmt.Errorf("its field %s.%s is hidden by another", v.Name(), inner.Name())}
		}
	}
	return b.addFields(body)
}

// noteTaken empties the tag that a field inherited, and records what the field has used of it.
func (b *builder) noteTaken(left *tag) {
	for _, o := range b.handed {
		if count(b.taken, o.key) < count(b.handed, o.key)-count(left.options, o.key) {
			b.taken = append(b.taken, o)
		}
	}
	left.options = nil
}

func count(options []option, key string) (n int) {
	for _, o := range options {
		if o.key == key {
			n++
		}
	}
	return n
}

// handedDown is the options that say how numbers, strings and lists are sent.
// The others speak of a field as a whole.
var handedDown = []string{rangeKey, "step", "x", "y", "z", "angle", "bits", "max", "varint", "unit", "rotation"}

func (t *tag) handDown() []option {
	return slices.DeleteFunc(slices.Clone(t.options), func(o option) bool { return !slices.Contains(handedDown, o.key) })
}

// chooseAxis makes y=LO..HI the range of a field called Y.
func (t *tag) chooseAxis(name string) {
	if !slices.Contains([]string{"x", "y", "z"}, name) {
		return
	}
	if own, ok := t.take(name); ok {
		t.take(rangeKey)
		t.options = append(t.options, option{rangeKey, own, own})
	}
}

// exported returns a name with a capital, as the hashes and the other languages have it.
func exported(name string) string {
	if name[0] >= 'a' && name[0] <= 'z' {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

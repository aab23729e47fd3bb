package crosstest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// breakout tries to end a comment, a literal or a line, in any language.
const breakout = "*/ \\u000a \\u002a/ \\u </summary> <b &amp ]]> {@link X} \"\\\" \x00\x1a\u202e\ufeff\uffff é😀\r#error\u0085x\u2028y\u2029z\n@deprecated\n/ %s *"

// decl gives that comment to a few declarations of each kind.
func decl(name string) schema.Decl {
	if strings.HasPrefix(name, "A") || name == "Choice" || name == "Only" || name == "Marks" || name == "Top" {
		return schema.Decl{Name: name, Doc: breakout}
	}
	return schema.Decl{Name: name}
}

func addStruct(s *schema.Schema, name string, fields ...*schema.Field) *schema.Struct {
	st := &schema.Struct{Decl: decl(name), Fields: fields}
	s.Structs = append(s.Structs, st)
	return st
}

// addEnum returns a field that has the enum's last member as its default.
func addEnum(s *schema.Schema, name string, kind schema.Kind, width int, signed bool, members ...string) *schema.Field {
	e := &schema.Enum{Decl: decl(name), Flags: kind == schema.Flags, Width: width, Signed: signed}
	for i, member := range members {
		value := int64(i)
		if e.Flags {
			value = 1 << (width - len(members) + i)
		}
		e.Members = append(e.Members, schema.Member{Decl: decl(member), Value: value})
	}
	s.Enums = append(s.Enums, e)
	return &schema.Field{Decl: decl(name), Type: &schema.Type{Kind: kind, Enum: e}, Default: &schema.Value{Int: e.Members[len(members)-1].Value}}
}

// leaves returns a field of each kind that has no other inside it, a struct and a union.
func leaves(s *schema.Schema) (fields []*schema.Field) {
	scale := schema.Scale{Lo: -1, Hi: 1, Step: 0.1}
	target, either := addStruct(s, "Aimed"), addStruct(s, "Either")
	target.Entity = true
	either.Union = true
	for _, name := range []string{"None", "Which", "Case"} { // as the class of a union names its own parts
		either.Fields = append(either.Fields, &schema.Field{Decl: decl(name), Type: &schema.Type{Kind: schema.Nested, Struct: addStruct(s, name)}})
	}
	for i, t := range []schema.Type{
		{Kind: schema.Bool}, {Kind: schema.Int, Width: 8}, {Kind: schema.Int, Width: 64, Ranged: true, Hi: 1 << 40},
		*addEnum(s, "Choice", schema.Enumerated, 64, false, "Only").Type, *addEnum(s, "Marks", schema.Flags, 32, true, "Top").Type,
		{Kind: schema.Float, Width: 64}, {Kind: schema.Quantized, Width: 32, Scale: scale}, {Kind: schema.Angle, Width: 32, Turn: 360, Bits: 8},
		{Kind: schema.Vector, Len: 2, Axes: []schema.Scale{scale, {Hi: 5, Step: 1}}}, {Kind: schema.UnitVec, Bits: 8}, {Kind: schema.Rotation, Bits: 9},
		{Kind: schema.Nested, Struct: addStruct(s, "Inner", &schema.Field{Decl: decl("On"), Type: &schema.Type{Kind: schema.Bool}})},
		{Kind: schema.Time}, {Kind: schema.Reference, Target: target},
		{Kind: schema.String, Len: 9}, {Kind: schema.Bytes, Len: 9}, {Kind: schema.Union, Struct: either},
	} {
		fields = append(fields, &schema.Field{Decl: schema.Decl{Name: fmt.Sprint("F", i)}, Type: &t})
	}
	return fields
}

// everyNesting has each leaf inside each container. Inside pairs of them it has one
// leaf for each way that a language holds a value, and then one leaf deeper still.
func everyNesting(s *schema.Schema) {
	kinds := map[rune]schema.Kind{'A': schema.Array, 'L': schema.List, 'O': schema.Optional, 'M': schema.Map}
	all := leaves(s)
	some := slices.DeleteFunc(slices.Clone(all), func(f *schema.Field) bool {
		return !slices.Contains([]schema.Kind{schema.Bool, schema.Enumerated, schema.Rotation, schema.String, schema.Bytes}, f.Type.Kind)
	})
	for _, group := range []struct {
		shapes string
		leaves []*schema.Field
	}{{"A L O M", all}, {"AA AL AO AM LA LL LO LM OA OL OM MA ML MO MM", some}, {"ALOALMM", all[:1]}} {
		for shape := range strings.FieldsSeq(group.shapes) {
			st := addStruct(s, "In"+shape)
			st.Entity = true
			for _, leaf := range group.leaves {
				t := leaf.Type
				for _, letter := range shape {
					t = &schema.Type{Kind: kinds[letter], Len: 2, Elem: t}
					if t.Kind == schema.Map {
						t.Key = all[1].Type
					}
				}
				st.Fields = append(st.Fields, &schema.Field{Decl: leaf.Decl, Type: t})
			}
		}
	}
}

// awkward is names that generated code uses, or that mean something in C#, Java or TypeScript, or on Windows.
var awkward = strings.Fields(`BitWriter BitReader Wire Codes Compression FloatCodec AngleCodec EnumCodec UnitVecCodec RotationCodec
	Vec2 Vec3 Quat WireList Optional IValue IMessage IRequest IEntity MessageType MessageDirection EntityType EntityField Schema
	Value Message Request Entity Maybe RefList ByteList IntList Direction Gamewire System Java Global Flags FlagsAttribute
	String Object Override Enum Record Math Float Integer List Func Class Class_ Int Null This Var Yield Default Package True
	Encode Decode Equal CopyFrom GetCodes WireType WireEntity MaxBytes MAX_BYTES WIRE_TYPE Instance ToString Equals Finalize GetType
	EncodeFields SameDeep F6_CODEC F6Codec W R I A B At Body Other Baseline Known Length Count X Aux Nul
	WireMap Ref Advance Timestamp Instant Rounded Blended IRounded IBlended IRotated Long Boolean From To T Tag HidingSchema Hiding Clashing
	Map Uint8Array Array Symbol Promise NaN Infinity Undefined Constructor Prototype Then Empty Codec Struct`)

// addUsers adds structs that between them use all of the runtime, and have the given fields too.
func addUsers(s *schema.Schema, extra []*schema.Field, reply *schema.Struct) {
	fields := leaves(s)
	addStruct(s, "Actor", slices.Concat(fields, extra)...).Entity = true
	deep := &schema.Type{Kind: schema.List, Len: 2, Elem: &schema.Type{Kind: schema.Array, Len: 2, Elem: &schema.Type{
		Kind: schema.Optional, Elem: &schema.Type{Kind: schema.List, Len: 2, Elem: fields[1].Type}}}}
	fields = append(fields, &schema.Field{Decl: decl("Deep"), Type: deep},
		&schema.Field{Decl: decl("Asking"), Type: &schema.Type{Kind: schema.String, Len: 200}, Default: &schema.Value{Text: breakout}})
	fields = append(fields, &schema.Field{Decl: decl("Keyed"), Type: &schema.Type{
		Kind: schema.Map, Len: 2, Key: &schema.Type{Kind: schema.Int, Width: 64}, Elem: fields[0].Type}})
	reply.Message = new(schema.Message)
	addStruct(s, "Asking", append(fields, extra...)...).Message = &schema.Message{Compress: true, Reply: reply}
}

// typesThatHide names a struct, an enum or a flag set by each awkward name.
func typesThatHide(s *schema.Schema) {
	var fields []*schema.Field
	for i, name := range awkward {
		field := &schema.Field{Decl: decl(fmt.Sprint("Of", i))}
		if i%3 == 0 || name == "Instance" {
			st := addStruct(s, name)
			st.Message, field.Type = new(schema.Message), &schema.Type{Kind: schema.Nested, Struct: st}
		} else {
			named := addEnum(s, name, []schema.Kind{schema.Enumerated, schema.Flags}[i%3-1], 8<<(i%4), i%5 == 0, "Plain", name)
			field.Type, field.Default = named.Type, named.Default
		}
		fields = append(fields, field)
	}
	addUsers(s, fields, s.Structs[0])
}

// fieldsThatClash names a field and an enum's member by each awkward name, and fields after other types.
func fieldsThatClash(s *schema.Schema) {
	own := addEnum(s, "Mode", schema.Enumerated, 16, true, append([]string{"AbCd", "AB_CD"}, awkward...)...)
	other := addEnum(s, "Gear", schema.Enumerated, 8, false, "GearLow", "GearHigh")
	fields := []*schema.Field{own, {Decl: decl("Shift"), Type: other.Type, Default: other.Default}}
	for _, name := range append([]string{"Gear", "Answer"}, awkward...) {
		if !slices.Contains([]string{"Encode", "Decode", "Equal", "CopyFrom", "WireType"}, name) { // no schema may have those
			fields = append(fields, &schema.Field{Decl: decl(name), Type: &schema.Type{Kind: schema.Bool}})
		}
	}
	addUsers(s, fields, addStruct(s, "Answer"))
}

// Package port prints what the back ends for languages with classes share. It is
// a [walk.Target] for any language that has C's if and for, and leaves types and
// declarations to a [Language].
//
// Nothing here is for concurrent use.
package port

import (
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// Syntax is the words and forms in which the languages differ.
type Syntax struct {
	Bool, Int, Double, Codes string // the types of a condition, an index, a fraction and an entity's codes

	This     string // what precedes a member in its own class's methods
	Inherit  string // the line before a method that implements an interface's
	Count    string // the member that gives the length of a list
	Version  string // the member that gives the version of a reader
	Internal string // what precedes a member that is only for other generated classes

	// The formats of declarations, which take a type and a name. Method then takes the parameters.
	Local, Param, Field, Constant, Method string
}

// A Language spells the types and expressions of one class. Its statements have no semicolon.
type Language interface {
	Syntax() Syntax
	// Member spells a method or field of the runtime, given its name in C#.
	Member(name string) string
	// Constant spells a static field, given its name in C#.
	Constant(name string) string
	// Runtime refers to a class of the runtime, whatever the schema's names hide.
	Runtime(name string) string
	// Enumerator spells a constant of an enum, given its name in C#.
	Enumerator(name string) string
	// Doc prints the comment of a declaration.
	Doc(text string)
	Type(t *schema.Type) string
	// Statics refers to the class that has the static methods of a generic type.
	Statics(t *schema.Type) string
	// Fresh returns an expression for an empty value, or "" if a new variable holds one.
	Fresh(t *schema.Type) string

	Long(v int64) string
	Unsigned(v uint64) string
	// Literal spells a default of any kind but a vector's.
	Literal(t *schema.Type, v *schema.Value) string
	// Widen converts an integer, enum or flag set to what the runtime takes.
	Widen(t *schema.Type, x string) string
	// Narrow converts what the runtime returns to a number, enum or flag set.
	Narrow(t *schema.Type, x string) string
	// EnumCodec returns the type of an enum's codec, and its arguments after the name.
	EnumCodec(t *schema.Type) (class, members string)

	// Item returns item i of a list.
	Item(list, i string) walk.Place
	// ValueAt returns value i of a map.
	ValueAt(t *schema.Type, x, i string) walk.Place
	// Lookup returns the value of a key that a map has.
	Lookup(t *schema.Type, x, key string) string
	Option(t *schema.Type, x walk.Place) walk.Option
	// Assign returns a statement that copies a value, or "" if one assignment or the like does not.
	Assign(t *schema.Type, x walk.Place, from string) string
	// SetParts returns a statement that sets a vector or a reference from its parts.
	SetParts(t *schema.Type, x walk.Place, parts string) string
	// Fetch returns a statement that stores the vector, rotation or time that a codec's method yields.
	Fetch(t *schema.Type, x walk.Place, method, args string) string
}

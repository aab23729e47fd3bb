// Package walk takes the steps of every generated method, in the order that
// docs/schema-format.md gives. A [Target] spells them in one language.
//
// The walk knows what goes inside structs, unions, arrays, lists, maps and
// optionals, and hands each leaf to the Target whole. A Target sees the leaves in the order of
// their bits, so it may join those that follow each other with no other step
// between them.
//
// Nothing here is for concurrent use.
package walk

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// A Target prints one language. Its methods that return text print nothing.
// Generated methods call their writer w and their reader r. Conditions are
// joined with the operators that Go, C#, Java and TypeScript share.
type Target interface {
	MapTarget
	UnionTarget
	CodeTarget

	// Do prints a simple statement, given without any semicolon, unless it is empty.
	Do(statement string)
	// Let prints the declaration of an integer variable.
	Let(name, value string)
	// If prints a choice of the first branch whose condition holds.
	If(branches ...Branch)
	// For prints a loop of i over the indexes of an array or a list.
	For(t *schema.Type, x Place, i string, body func())

	// Whole returns one of a method's values.
	Whole(value Value) Place
	// FieldOf returns a field of one of a method's values.
	FieldOf(value Value, f *schema.Field) Place
	// Default returns a field's default, which must not be changed.
	Default(f *schema.Field) Place
	// Item returns item i of an array or a list.
	Item(t *schema.Type, x Place, i string) Place
	// Count returns the length of a list.
	Count(list Place) string
	// Resize returns a statement that sets the length of a list.
	Resize(list Place, count string) string
	// Option returns the parts of an optional value.
	Option(t *schema.Type, x Place) Option
	// Assign returns a statement that copies a value, or "" if that takes a walk.
	Assign(t *schema.Type, x, from Place) string
	// Compare returns the condition that two values, which are not optional, encode alike.
	Compare(t *schema.Type, a, b Place) Condition

	// Invoke returns a call of a method of w or r, given its name in Go.
	Invoke(on, method string, args ...any) string
	// Call returns a call of a generated method of x. An argument that is a Place is a value like x.
	Call(t *schema.Type, x Place, method string, args ...any) string
	// WriteIf returns a condition that writes one bit: whether another holds.
	WriteIf(condition string) string
	// CheckLength returns a condition that fails w unless an array has its
	// length, or "" if it can have no other.
	CheckLength(t *schema.Type, x Place) string
	// WriteLeaf prints the writing of a leaf.
	WriteLeaf(t *schema.Type, x Place)
	// ReadLeaf prints the reading of a leaf.
	ReadLeaf(t *schema.Type, x Place)
	// RoundLeaf prints the changing of a lossy leaf to what a reader would get for it.
	RoundLeaf(t *schema.Type, x Place)
	// AdvanceLeaf prints the setting of x to what the runtime's step of a name makes of x, from, to, t and some constants.
	AdvanceLeaf(t *schema.Type, name string, x, from, to Place, constants []float64)
	// SetLeaf returns a statement that gives a leaf a constant value.
	SetLeaf(t *schema.Type, x Place, v *schema.Value) string
	// Fill returns a statement that calls the receiver's [FillMethod] with the version of r.
	Fill() string
}

// A Value is one of the structs that a generated method works on.
type Value string

// The receiver, and the names of the parameters in Go.
const (
	Own   Value = "m"
	Base  Value = "base"
	Other Value = "other"
	From  Value = "from"
	To    Value = "to"
)

// A Place is where a value is kept.
type Place struct {
	Get    string // an expression for the value
	Setter string // a statement that replaces it, with %s for the new one
}

// Variable returns the place that an assignable expression names.
func Variable(x string) Place { return Place{x, x + " = %s"} }

// Set returns a statement that replaces the value.
func (p Place) Set(v string) string { return fmt.Sprintf(p.Setter, v) }

// String returns the expression for the value.
func (p Place) String() string { return p.Get }

// An Option is the parts of an optional value.
type Option struct {
	Present Condition
	Value   Place
	Fill    string // a statement that makes it present, or "" if setting Value does
	Empty   string // a statement that makes it absent
}

// Boxed returns the option that has a field to say whether it is present.
func Boxed(present, value string) Option {
	return Option{Truth(present), Variable(value), present + " = true", present + " = false"}
}

// A Branch is one arm of a choice. The last may have no condition.
type Branch struct {
	Condition string
	Body      func()
}

// A Condition is an expression and its negation.
type Condition struct{ Holds, Negated string }

// Equals returns the condition that two numbers are equal.
func Equals(a, b string) Condition { return Condition{a + " == " + b, a + " != " + b} }

// Truth returns the condition that a call or a variable is true.
func Truth(x string) Condition { return Condition{x, "!" + x} }

// Not returns the opposite condition.
func (c Condition) Not() Condition { return Condition{c.Negated, c.Holds} }

// SoftBreak is a space at which a long line may be folded. No literal or comment holds one.
const SoftBreak = "\v"

// AllOf returns the condition that each of some others holds.
func AllOf(parts ...Condition) Condition {
	var holds, negated []string
	for _, p := range parts {
		holds = append(holds, p.Holds)
		negated = append(negated, p.Negated)
	}
	return Condition{strings.Join(holds, SoftBreak+"&& "), strings.Join(negated, SoftBreak+"|| ")}
}

// Join spells the arguments of a call.
func Join(args ...any) string {
	spelled := make([]string, len(args))
	for i, arg := range args {
		spelled[i] = fmt.Sprint(arg)
	}
	return strings.Join(spelled, ", ")
}

// Package schema is the model at the centre of gamewire gen. A front end builds
// a [Schema] from Go or XML and calls [Schema.Finish]; a back end prints it as
// Go, C# or Java. docs/schema-format.md gives the bits that every back end
// must produce.
//
// A finished Schema never changes, so any goroutine may read it.
package schema

// A Schema is the types of one Go package, or of a set of XML files.
type Schema struct {
	Package string    // the name of the Go package
	Structs []*Struct // by name, once finished
	Enums   []*Enum   // enums and flag sets, likewise

	// Declared holds the names that the Go package declares by hand, with each
	// method and field as "Type.Name". Generated Go must keep clear of them.
	Declared map[string]Pos

	// Finish sets the rest. The newest version is len(Older) + 1.
	Fingerprint uint64
	Older       []uint64 // the fingerprint of each earlier version, from 1
}

// Messages returns the structs that are messages.
func (s *Schema) Messages() (messages []*Struct) {
	for _, st := range s.Structs {
		if st.Message != nil {
			messages = append(messages, st)
		}
	}
	return messages
}

// A Decl is what all named things have. Name matches [A-Z][A-Za-z0-9_]*.
type Decl struct {
	Name string
	Doc  string // the user's comment, unescaped: it may hold anything
	Pos  Pos
}

// A Struct is a message, an entity, a value that the game sends, or a part of one.
type Struct struct {
	Decl
	Fields  []*Field
	Message *Message // nil unless it can be sent by itself
	Entity  bool     // package replicate can carry it; see Codes
	Value   bool     // the game sends it by its own means, so it is in the fingerprint
	Input   bool     // it is a value that the schema lists as an input
	Union   bool     // it holds one of its fields, which are all Nested, or none
	Since   int      // the version that made it an entity or a value. Here and below, 0 stands for 1

	// Go is set if the Go type cannot have the methods: it is another package's,
	// is unexported, or is sent in several ways. A type declared over it has them.
	Go GoType

	// Finish sets the rest. The sizes leave compression out.
	MinBits, MaxBits int
	MaxDeltaBits     int
	InEntity         bool // it is an entity, or inside one
	Newest           int  // the last version to add a field to it, or to a struct inside it
	InAddition       bool // it is inside a field that a version has added
	InInput          bool // it is an input, or inside one
	Varies           bool // it is in an entity, and the number of its codes depends on its value
	codeCount        int
	life             bool   // whether a reference can refer to it
	lifeSince        int    // the version that added the first such
	shape            uint64 // a hash of its fields

	lossy, exactFloats, continuous bool     // whether any field is or has such
	positions, parents             []*Field // see holders
	olderBodies                    []int    // BodyBytes in each earlier version, if it is compressed
}

// A Direction says who may send a message. Its values are package message's.
type Direction uint8

// The directions that a message can declare.
const (
	Both Direction = iota
	ToServer
	ToClient
)

// A Message is how a struct travels.
type Message struct {
	ID        uint32
	FixedID   bool // the user chose ID; otherwise Finish does
	Channel   int
	Direction Direction
	Reply     *Struct // nil unless it is a request
	Compress  bool
	Since     int // the version that added it

	Layout uint64 // set by Finish
}

// A Field is one member of a struct.
type Field struct {
	Decl
	Type    *Type
	Default *Value // nil if it has none
	Private bool   // only an entity's owner gets it
	Since   int    // the version that added it
	GoName  string // its name in Go, if that is not Name

	// What it is to an entity. These are in no hash.
	Position, Parent bool
	Blend            Blend
}

// Flagged reports whether a bit that says "not the default" precedes the
// field. A Bool has no need of one.
func (f *Field) Flagged() bool { return f.Default != nil && f.Type.Kind != Bool }

// A Value is a field's default. Finish quantizes it, so it is exactly what a
// reader stores.
type Value struct {
	Int    int64     // Bool (0 or 1), Int, Enumerated, Flags; a uint64 keeps its bits
	Floats []float64 // one for Float, Quantized and Angle; else one a part. All finite
	Text   string    // String
}

// An Enum is a named set of integers, or of flags.
type Enum struct {
	Decl
	Flags  bool
	Width  int // of the integer that holds it: 8, 16, 32 or 64
	Signed bool
	Go     GoType // set if it is another package's, and has no name in this one
	// Members has at least one. Once finished they are distinct and rising;
	// an enum's are within int64, and each flag is one bit, in a uint64's bits.
	Members []Member
}

// A Member is one constant of an Enum.
type Member struct {
	Decl
	Value int64
	Since int   // the version that added it
	Older int64 // what earlier versions get instead, unless it is a flag
}

// Dense reports whether an enum's members are consecutive, so that a member's
// index is its distance from the first.
func (e *Enum) Dense() bool {
	return uint64(e.Members[len(e.Members)-1].Value-e.Members[0].Value) == uint64(len(e.Members)-1)
}

// Index returns the place of the member with a value, or -1.
func (e *Enum) Index(value int64) int {
	for i, m := range e.Members {
		if m.Value == value {
			return i
		}
	}
	return -1
}

// Mask returns the union of a flag set's members.
func (e *Enum) Mask() (mask uint64) {
	for _, m := range e.Members {
		mask |= uint64(m.Value)
	}
	return mask
}

// A File is one output of a back end.
type File struct {
	Name string // with no directory
	Data []byte // begins with the schema's Banner
}

// BannerPrefix begins every generated file.
const BannerPrefix = "// Code generated by gamewire gen "

// Banner returns the first line of each of the schema's files, without its
// newline. By it the command knows which files it may replace or remove.
func (s *Schema) Banner() string {
	return BannerPrefix + "for package " + s.Package + ". DO NOT EDIT."
}

package replicate

import "errors"

// Errors that callers can test for with [errors.Is].
var (
	// ErrStale means that a message is no newer than one that the Replica has
	// taken. It is harmless if the server's acks come from [Replica.Tag]. If they
	// are delivery receipts, do not ignore it: it never occurs on a sequenced
	// channel, and on another the server will rely on the message that was refused.
	ErrStale = errors.New("replicate: message is stale; use a sequenced channel, or else acknowledge with Replica.Tag and not with delivery receipts")
	// ErrLayout means that the two sides differ in their kinds, fields, History or
	// the version of the format.
	ErrLayout = errors.New("replicate: the server's layout differs; generate both sides from one schema, and give them the same Fields, Kinds and History")
	// ErrTooManyEntities means that a client would hold more than MaxEntities.
	ErrTooManyEntities = errors.New("replicate: too many entities")
	// ErrTooLarge means that a client's lists would take more than MaxListBytes, or
	// its states more than MaxStateBytes.
	ErrTooLarge = errors.New("replicate: the entities are too large")
	// ErrMalformed means that a message breaks the format, or builds on one that
	// was acknowledged and never decoded.
	ErrMalformed = errors.New("replicate: malformed message")
)

// A Field describes one value that every entity of a kind has.
type Field struct {
	// Name appears in errors. Both sides must give the same.
	Name string

	// Bits is the width of the field's codes, from 1 to 64. Differences wrap
	// at that width, so angles and two's complement numbers stay cheap.
	Bits int

	// Float says that the code is the bit pattern of a float32, which makes
	// whole numbers cheaper. Bits must be 32. Every pattern arrives exactly.
	Float bool

	// Default is the code that costs nothing when an entity first appears. For
	// a velocity it should be the code of zero, so that it can predict a position.
	Default uint64

	// Private sends the field only to clients that have the entity in
	// [View.Owned]. Others read Default, and cannot tell when it changes.
	Private bool

	// Since is the first version of the schema that has the field, or zero if all do.
	Since int

	// Meaning is any text that changes when the same code comes to stand for
	// another value, such as "0..100 by 0.1". Both sides must give the same.
	// gamewire gen puts a hash of the range, step or enum members here.
	Meaning string

	// Levels, unless it is zero, is the number of codes in use, and Unused is bits
	// that no code has. A World refuses other codes. A Replica ignores both.
	Levels, Unused uint64

	// List, unless it is nil, makes the field a list, which has no Bits and no
	// Default. Strings, maps, optionals and references are all lists.
	List *List

	// Life marks the field that lets a [wire.Ref] refer to the kind. It must be
	// the last, public and of 32 Bits. The World supplies its code, so
	// [World.SetCodes] and [Entity.AppendCodes] leave it out.
	Life bool
}

// A List describes a field that holds up to Max items. Its codes are the number
// of items, and then the codes of each item's Fields in turn.
type List struct {
	Max    int // at most 1,048,576
	Fields []Field

	// Keys is how many of the first Fields identify an item, as a map's key does.
	// That helps a World to find a small change. A client that lacks one of those
	// fields gets only the items in which it has its Default. A Replica ignores Keys.
	Keys int

	// Ref marks a List that [RefList] made. A client reads it as empty unless it
	// sees the entity that it refers to.
	Ref bool
}

// An Entity is a pointer to a struct that holds one entity's state. gamewire gen
// writes these methods for a type marked //gamewire:entity. It also writes
//
//	WireCheck() error
//
// which [World.Set] calls, if there is one, to refuse a value that has no code, and
//
//	WireSince() int
//
// which is to a kind what [Field.Since] is to a field.
type Entity interface {
	// Fields returns the layout, which is the same for every value of the type.
	Fields() []Field
	// AppendCodes appends one code for each field, and after a [List]'s its items.
	AppendCodes(codes []uint64) []uint64
	// SetCodes sets the value from such codes.
	SetCodes(codes []uint64)
}

// A Kind describes a type of entity without a Go type for it.
type Kind struct {
	Name   string
	Since  int // as in [Field]
	Fields []Field
}

// KindOf returns the description of an entity's type.
func KindOf(e Entity) Kind { return Kind{typeName(e), sinceOf(e), e.Fields()} }

// Config describes a world. Give the server and its clients the same one. The
// constructors copy what they need of it. The zero value replicates only ids.
type Config struct {
	// Kinds holds a value of each type of entity, as the generated Schema.Kinds
	// returns them. Both sides must list types of the same names, in the same order.
	Kinds []Entity

	// Fields takes the place of Kinds in a world of one kind whose layout is
	// known only at run time. With neither, only ids are replicated.
	Fields []Field

	// Layout does the same for several kinds. See [World.SetKind].
	Layout []Kind

	// History is how many states of an entity a client keeps as baselines, at most
	// 1,024. A client whose round trip takes more encoded ticks than this is sent
	// full states, which cost more bytes. Zero means 64.
	History int

	// MaxEntities is the most entities in one client's view, at most 1,048,576.
	// A server can make a Replica hold History+2 states of each. The World
	// itself may be larger. Zero means 4,096.
	MaxEntities int

	// Version is for a client that has connected with the protocol of an older
	// version of its schema. Its Replica reads newer fields as their defaults. Zero
	// means the newest. A World ignores it; see [World.NewSenderAt].
	Version int

	// MaxListBytes bounds the lists that a server can make a Replica hold, in all
	// states of all entities, at 8 bytes a code. Zero means 64 MiB. A World ignores it.
	MaxListBytes int

	// MaxStateBytes bounds the rest of those states, for a Replica whose layout or
	// MaxEntities comes from a file. Zero leaves that to MaxEntities. A World ignores it.
	MaxStateBytes int

	// MaxMessage is the size of the largest message in bytes, at least 64. Only an
	// entity without lists that does not fit alone exceeds it. Zero means 1,100, which
	// fits one of package reliable's default datagrams. [Sender.SetMaxMessage] follows
	// a path that is narrower or wider. A Replica ignores it.
	MaxMessage int

	// Plain turns off prediction and entropy coding. That saves CPU and costs
	// bytes. A Replica ignores it.
	Plain bool

	// Chain codes each tick against the one before, without waiting for its ack,
	// while a client's link loses nothing. That saves bytes, but a client then misses a
	// round trip of ticks after a loss, and is served as usual until its link has been
	// clean for 64 round trips. It is for recordings, carriers that lose nothing, and
	// games that prefer bytes. A Replica ignores it.
	Chain bool
}

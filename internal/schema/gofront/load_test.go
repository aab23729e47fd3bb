package gofront_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/gofront"
)

// load compiles a package of files, given as names and texts in turn. In a
// text, ' stands for a backquote.
func load(t *testing.T, files ...string) (*schema.Schema, error) {
	dir := t.TempDir()
	files = append(files, "go.mod", "module game")
	for i := 0; i < len(files); i += 2 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(strings.ReplaceAll(files[i+1], "'", "`")), 0o666))
	}
	return gofront.Load(dir)
}

const shot = `package game

// A Shot is fired.
//
//gamewire:message
type Shot struct {
	// Which gun.
	Barrel uint8 'wire:"0..3"' // From the left.
}
`

func TestThePackageNeedNotCompile(t *testing.T) {
	s, err := load(t,
		"shot.go", shot,
		schema.GoFile, "<<<<<<< ours\nfunc (m *Gone) Encode(",
		"use.go", "package game\nimport \"./lost\"\nvar n = Schema.Fingerprint() + lost.N\ntype Buffer [ShotMaxBytes]byte",
		"shot_test.go", "package game_test\nnot Go",
		"tool.go", "//go:build ignore\n\npackage main\n//gamewire:message\ntype Other struct{}",
	)
	require.NoError(t, err)
	require.Len(t, s.Structs, 1)
	assert.Equal(t, "game", s.Package)
	assert.Equal(t, "A Shot is fired.", s.Structs[0].Doc)
	assert.Equal(t, "Which gun.\nFrom the left.", s.Structs[0].Fields[0].Doc)
	assert.Equal(t, 2, s.Structs[0].MaxBits)
}

func TestAPackageWithNoDirectiveHasNoSchema(t *testing.T) {
	_, err := load(t, "a.go", "package game\ntype Shot struct{}")
	assert.ErrorIs(t, err, gofront.ErrNoSchema)
}

func TestAValueIsInTheSchemaButIsNoMessage(t *testing.T) {
	s, err := load(t, "a.go", strings.Replace(shot, ":message", ":value", 1))
	require.NoError(t, err)
	require.Len(t, s.Structs, 1)
	assert.Equal(t, 2, s.Structs[0].MaxBits)
	assert.Empty(t, s.Messages())
	assert.False(t, s.Structs[0].InEntity)
}

func TestTypesAreFollowedThroughConstantsAliasesAndEmbedding(t *testing.T) {
	s, err := load(t, "a.go", `package game
const players = 2 * 3
type (
	Score = uint8
	Head struct{ Tick uint16 }
	Tail Head

	//gamewire:message
	Board struct {
		Head
		Tail   Tail
		Scores [players]Score 'json:"s" wire:" 0 .. 010 "'
		X, Y   int            'wire:"0..0xff"'
		_      int
		cache  func() 'wire:"-"'
	}
)`)
	require.NoError(t, err)
	assert.Equal(t, 16+16+6*4+2*8, s.Structs[0].MaxBits)
}

// Each line that ends with "// want TEXT" must be reported, and no other.
func requireMistakes(t *testing.T, source string) {
	_, err := load(t, "a.go", source)
	var mistakes schema.Mistakes
	require.ErrorAs(t, err, &mistakes)
	got := map[int]string{}
	for _, m := range mistakes {
		got[m.Pos.Line] += m.Cause
		assert.Contains(t, err.Error(), fmt.Sprintf("a.go:%d: %s", m.Pos.Line, m.Cause))
		assert.NotContains(t, m.Cause, "\n")
	}
	for i, line := range strings.Split(source, "\n") {
		if _, want, ok := strings.Cut(line, "// want "); ok {
			assert.Contains(t, got[i+1], want, line)
		} else {
			assert.Empty(t, got[i+1], line)
		}
	}
}

func TestEveryMistakenFieldIsReportedAtOnce(t *testing.T) {
	requireMistakes(t, `package game
//gamewire:enum
type Team uint8
const Red, Blue Team = 0, 1
//gamewire:flags
type Keys uint8
const Up Keys = 2
type Box[T any] struct{ V T }
//gamewire:message
type M struct {
	Fine bool
	A uint8 'wire:"0..100,default=101"' // want default 101 is out of range 0..100
	B int8 'wire:"default=128"' // want out of range -128..127
	C float32 'wire:"0..1,step=0.1,default=2"' // want default 2 is out of range
	D float32 'wire:"default=1e39"' // want out of range
	E [3]float32 'wire:"0..1,y=5..6,step=0.5,default=0"' // want default 0 is out of range 5..6
	F [3]float32 'wire:"default=1 2"' // want has 2 numbers
	G Team 'wire:"default=Green"' // want not a member of Team
	H Team 'wire:"default=2"' // want not a member of Team
	I Keys 'wire:"default=3"' // want not a flag of Keys
	J string 'wire:"max=2,default=abc"' // want at most 2 bytes
	K []int8 'wire:"max=2,default=1"' // want cannot have a default
	L bool 'wire:"default=yes"' // want neither true nor false
	N float32 'wire:"-1e6..1e6,step=0.001"' // want finer than float32
	O [2]float32 'wire:"-1e6..1e6,step=0.001"' // want finer than float32
	P float64 'wire:"0..1e9,step=1e-9"' // want too fine for float64
	Q float32 'wire:"angle=360,bits=23"' // want finer than float32
	R float32 'wire:"0..1"' // want needs both a range and a step
	S [2]float32 'wire:"x=0..1,step=1"' // want needs both a range and a step
	T float32 'wire:"0..1,step=0"' // want positive
	U float32 'wire:"0..NaN,step=1"' // want not a finite number
	V uint8 'wire:"0..256"' // want does not fit
	W uint8 'wire:"-1..5"' // want does not fit
	X uint8 'wire:"5..1"' // want empty
	Y uint8 'wire:"0..1.5"' // want not a whole number
	Z float32 'wire:"0...5,step=0.1"' // want not a range
	AA uint8 'wire:"0..5,step=1"' // want "step=1" does not apply
	AB uint8 'wire:"0..5,varint"' // want "varint" does not apply
	AC uint8 'wire:"0..5,0..6"' // want repeats
	AD uint8 'wire:"0-5"' // want unknown option
	AE uint8 'wire:0..5' // want malformed
	AF uint8 'wire: "0..5"' // want malformed
	AFF uint8 'gamewire:"private"' // want key is wire
	AG string // want needs a bound
	AH []string 'wire:"max=4"' // want a string needs a bound
	AI string 'wire:"max=0"' // want outside 1..
	AJ string 'wire:"max"' // want needs a value
	AK [3]float32 'wire:"rotation"' // want [4]float32
	AL [4]float32 'wire:"rotation,bits=3"' // want 4 to 20
	AM map[int]int // want a map needs a bound
	AN any // want cannot be sent
	AO error // want cannot be sent
	AP struct{ A int } // want needs a name
	AQ Box[int] // want cannot be sent
	AR **bool // want cannot itself be optional
	AS Missing // want undefined: Missing
	AT [missing]bool // want missing
	AU bool 'wire:"private"' // want only to an entity
	hidden bool // want not exported
	FINE bool // want differ by more than case
	Été bool // want ASCII
}`)
}

func TestEveryMistakenDeclarationIsReportedAtOnce(t *testing.T) {
	requireMistakes(t, `package game
//gamewire:message id=7
type A struct{}
//gamewire:message id=7
type B struct{} // want duplicate id: 7 belongs to A
//gamewire:message channel=32
type C struct{} // want outside 0..31
//gamewire:message to=all // want to=server
//gamewire:message // want twice
type D struct{}
//gamewire:message chanel=1 // want options are
type E struct{}
//gamewire:message reply=Nobody // want no struct Nobody
type F struct{}
//gamewire:message reply=G
type G struct{} // want itself a request
//gamewire:message to=server reply=Up
type H struct{} // want cannot travel back
//gamewire:message to=server compress
type Up struct{}
//gamewire:message reply=Plain
type I struct { // want not a message
	Up Up // want is compressed
}
type Plain struct{}
//gamewire:mesage // want unknown directive
type J struct{}
//gamewire:message // want directly above

type K struct{}
// gamewire:message channel=1 // want no space
type L struct{}
//gamewire:message // want not a struct
type N int
//gamewire:enum
type O int // want no members
//gamewire:flags // want integer type
type P string
//gamewire:entity big // want takes no options
type Q struct {
	Name string 'wire:"max=2000000"' // want at most 1048576
}
//gamewire:entity
type R struct{ Cells [2000]bool } // want 2000 codes
//gamewire:message
type S struct{ Cube [][][]int64 'wire:"max=99999,max=99999,max=99999"' } // want MiB
//gamewire:message
type lower struct{} // want capital
//gamewire:message // want generic
type T[X any] struct{}
//gamewire:message
type V struct{ Equal, Fields bool } // want needs the name V.Equal
func (v *V) Encode() {} // want needs the name V.Encode
const VMaxBytes = 1 // want needs the name VMaxBytes
var Schema int // want needs the name Schema
//gamewire:message id=-1 // want an id is
type U struct{ O O 'wire:"-"'; P []O 'wire:"max=1"' }`)
}

func TestEveryFormOfRecursionIsRefused(t *testing.T) {
	requireMistakes(t, `package game
//gamewire:message
type A struct {
	Next *A // want recursive (A holds A)
	Bs   []B 'wire:"max=2"'
	L    L   'wire:"max=2,max=2"' // want recursive
}
type B struct {
	As []A 'wire:"max=2"' // want recursive (A holds B holds A)
}
type L []L
//gamewire:message
type C struct{ C C } // want recursive`)
}

func TestSyntaxErrorsHaveTheirLines(t *testing.T) {
	requireMistakes(t, "package game\n\ntype A struct{ B int, } // want expected")
}

func TestTypesOfOtherPackagesAreExplained(t *testing.T) {
	requireMistakes(t, `package game
import (
	"database/sql"
	"io"
	"net/netip"
	"time"
	"./lost"
)
type Stamp time.Time
//gamewire:message
type A struct {
	Wait time.Duration
	When time.Time
	Seen Stamp
	From netip.AddrPort // want netip.AddrPort cannot be sent, because its field ip is not exported; tag the field
	Name sql.NullString // want sql.NullString.String: a string needs a bound; give max=N
	Body io.Reader // want io.Reader cannot be sent; use an interface of this package
	Null sql.Null[int8] // want type Name sql.Null[int8]
	Day  time.Weekday 'wire:"default=Monday"' // want type Weekday = time.Weekday
	Idle sql.DBStats 'wire:"step=1"' // want "step=1" does not apply
	What lost.Type // want could not import ./lost
}`)
}

func TestMistakenReferencesAreExplained(t *testing.T) {
	_, err := gofront.Load(filepath.Join("testdata", "references"))
	assert.ErrorContains(t, err, "Player.Threat: a wire.Ref cannot be a map's key")
	assert.ErrorContains(t, err, "Player.Born: a wire.Ref refers to an entity of this package")
}

func TestMistakenMapsUnionsAndRolesAreExplained(t *testing.T) {
	requireMistakes(t, `package game
type Walk struct{}
func (*Walk) isOrder() {}
type Halt struct{}
//gamewire:union Walk Halt // want *Halt does not implement it; give it the method isOrder
type Order interface{ isOrder() }
//gamewire:union Walk Run // want "Run" must be an exported struct
type Gait any
//gamewire:union Walk since=3 Halt since=2 Plain // want N rising from 2
type Late any
//gamewire:union // want list its variants
type None any
//gamewire:union Walk // want exported interface
type Plain struct{}
type Unmarked interface{ isOrder() }
//gamewire:message
type M struct {
	A map[float32]bool 'wire:"max=2"' // want an integer, an enum, a string or an array of integers
	G map[[2]float32]bool 'wire:"max=2"' // want or an array of integers
	I map[[2]uint8]bool 'wire:"max=2,key=0..300"' // want its key: the range 0..300 does not fit
	B map[string]bool 'wire:"max=2"' // want its key: a string needs a bound
	C map[uint8]bool 'wire:"max=2,key=0..300"' // want its key: the range 0..300 does not fit
	D map[int]bool 'wire:"max=99999"' // want use a list of structs
	E Unmarked // want //gamewire:union
	F [2]float32 'wire:"position"' // want only to an entity
}
//gamewire:entity
type E struct {
	A float32 'wire:"position"' // want a position is
	B uint64 'wire:"parent"' // want a parent is a wire.Ref
	C bool 'wire:"blend=line"' // want for numbers and vectors
	D int64 'wire:"blend=line"' // want give it LO..HI
	F float32 'wire:"blend=curve"' // want line or step
	G [2]float32 'wire:"position"'
	H [3]float32 'wire:"position"' // want in each of G and H
	WireBlend bool // want needs the name
}`)
}

func TestTheAdviceAboutOtherPackagesWorks(t *testing.T) {
	s, err := load(t, "a.go", `package game
import (
	"database/sql"
	"net/netip"
	"time"
)
type Name sql.Null[int8]
//gamewire:enum
type Weekday = time.Weekday
//gamewire:message
type A struct {
	From netip.AddrPort 'wire:"-"'
	Name sql.NullString 'wire:"max=3"'
	Null Name
	Day  time.Weekday 'wire:"default=Monday"'
}`)
	require.NoError(t, err)
	assert.Equal(t, (2+24+1)+(8+1)+(1+3), s.Messages()[0].MaxBits)
}

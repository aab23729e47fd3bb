package gofront_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const build = `package game

//gamewire:enum
type Team uint8

const Red, Blue Team = 0, 1

type Gun struct{ Ammo uint8 'wire:"0..30"' }

//gamewire:message channel=1 to=server reply=Done
type Move struct {
	A      bool
	B      bool
	Health uint8   'wire:"0..100,default=100"'
	Speed  float32 'wire:"0..1,step=0.25"'
	Team   Team
	Guns   []Gun 'wire:"max=3"'
}

//gamewire:message
type Done struct{}

//gamewire:entity
type Tank struct{ Gold int16 'wire:"private"' }

//gamewire:value
type Wheel struct{ Turn int8 }
`

// edited returns the fingerprint, and Move's layout, after replacing pairs of texts.
func edited(t *testing.T, pairs ...string) (fingerprint, layout uint64) {
	s, err := load(t, "a.go", strings.NewReplacer(pairs...).Replace(build))
	require.NoError(t, err, pairs)
	messages := s.Messages()
	return s.Fingerprint, messages[len(messages)-1].Message.Layout
}

func TestHashesAreThoseOfTheDocumentedTexts(t *testing.T) {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }
	done := hash("Done 0 0 " + hash(""))
	move := hash("Move 1 1 " + hash("A bool\nB bool\nHealth uint 8 0 100 default 100\n"+
		"Speed quantized 32 0000000000000000 3ff0000000000000 3fd0000000000000\n"+
		"Team enum Red=0 Blue=1\nGuns list 3 struct "+hash("Ammo uint 8 0 30\n")+"\n") + " reply " + done)
	all := hash("message 0 " + done + "\nmessage 1 " + move + "\nentity Tank " + hash("Gold int 16 private\n") +
		"\nvalue Wheel " + hash("Turn int 8\n") + "\n")

	fingerprint, layout := edited(t)
	assert.Equal(t, move, fmt.Sprintf("%016x", layout))
	assert.Equal(t, all, fmt.Sprintf("%016x", fingerprint))
}

func TestAnyChangeOfMeaningChangesTheHashes(t *testing.T) {
	fingerprint, layout := edited(t)
	for _, edit := range [][]string{
		{"A      bool", "A int8"}, {"A      bool", ""}, {"A      bool", "B bool", "B      bool", "A bool"},
		{"0..100", "0..101"}, {"default=100", "default=99"}, {",default=100", ""}, {"0.25", "0.26"},
		{"Red, Blue", "Blue, Red"}, {"= 0, 1", "= 0, 2"}, {"0..30", "1..30"}, {"max=3", "max=2"},
		{"channel=1", "channel=2"}, {" to=server", ""}, {" reply=Done", ""}, {"reply=Done", "reply=Done compress"},
		{"Move", "Walk"}, {"Done struct{}", "Done struct{ OK bool }"},
	} {
		otherFingerprint, otherLayout := edited(t, edit...)
		assert.NotEqual(t, fingerprint, otherFingerprint, edit)
		assert.NotEqual(t, layout, otherLayout, edit)
	}
}

// That is what lets a server talk to clients of the last build.
func TestAChangeElsewhereLeavesAMessagesLayout(t *testing.T) {
	fingerprint, layout := edited(t)
	for _, edit := range [][]string{
		{"type Gun", "//gamewire:message\ntype Added struct{}\ntype Gun"}, {"channel=1", "channel=1 id=9"}, {"private", ""},
		{"Turn int8", "Turn int16"},
	} {
		otherFingerprint, otherLayout := edited(t, edit...)
		assert.NotEqual(t, fingerprint, otherFingerprint, edit)
		assert.Equal(t, layout, otherLayout, edit)
	}
}

func TestCommentsAndFormattingChangeNoHash(t *testing.T) {
	const done = "//gamewire:message\ntype Done struct{}\n"
	fingerprint, _ := edited(t)
	for _, edit := range [][]string{
		{"A      bool", "// Said twice.\nA bool // Again."}, {"\n", "\r\n"}, {"package game", "package v1"},
		{"A      bool\n\tB      bool", "A, B bool"}, {"0..100,default=100", "default=0x64, 0..100"}, {"0..1,step=0.25", "-0..1.0,step=25e-2"},
		{done, "", "type Gun", done + "type Gun"}, {"type Gun", "type Rifle", "[]Gun", "[]Rifle"},
		{"channel=1 to=server", "to=server  channel=1"}, {"Team   Team", "Team Team\nNote string 'wire:\"-\"'"},
	} {
		other, _ := edited(t, edit...)
		assert.Equal(t, fingerprint, other, edit)
	}
}

func TestACodesMeaningFollowsItsRangeStepAndMembers(t *testing.T) {
	const entity = "\n//gamewire:entity\ntype Loot struct {\nX [2]float32 'wire:\"0..100,step=0.1\"'\nSide Team\nGuns [2]Gun\n}\n"
	meanings := func(pairs ...string) (all []string) {
		s, err := load(t, "a.go", strings.NewReplacer(pairs...).Replace(build+entity))
		require.NoError(t, err, pairs)
		for _, st := range s.Structs {
			if st.Name == "Loot" {
				for _, code := range st.Codes() {
					all = append(all, code.Meaning)
				}
			}
		}
		return all
	}
	assert.Contains(t, meanings(), fmt.Sprintf("%x", sha256.Sum256([]byte("enum Red=0 Blue=1")))[:16])
	for _, edit := range [][]string{
		{"0..100,step=0.1", "0..1000,step=1"}, {"step=0.1", "step=0.125"}, {"Red, Blue", "Blue, Red"}, {"0..30", "1..31"},
	} {
		assert.NotEqual(t, meanings(), meanings(edit...), edit)
	}
}

func TestRolesAndAdditionsHashAsDocumented(t *testing.T) {
	s, err := load(t, "a.go", `package game
//gamewire:enum
type Team uint8
const Red Team = 0
const Blue Team = 1 //gamewire:member since=2 older=Red
//gamewire:union Halt since=2 Wait
type Order any
type Halt struct{}
type Wait struct{}
//gamewire:input since=2
type Keys struct {
	Orders map[Team]Order 'wire:"max=2,since=3"'
}`)
	require.NoError(t, err)
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }
	order := hash("Halt struct " + hash("") + "\nWait struct " + hash("") + " since 2\n")
	keys := hash("Orders map 2 enum Red=0 Blue=1 since 2 older 0 union " + order + " since 3\n")
	assert.Equal(t, hash("input Keys "+keys+" since 2\n"), fmt.Sprintf("%016x", s.Fingerprint))
	assert.Equal(t, "["+hash("")+" "+hash("input Keys "+hash("")+" since 2\n")+"]", fmt.Sprintf("%016x", s.Older))
}

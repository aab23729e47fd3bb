package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shippedSource = `package game

//gamewire:enum
type Team uint8

const Red, Blue Team = 0, 1

//gamewire:message
type Shot struct {
	Barrel uint8 'wire:"0..3"'
}

//gamewire:entity
type Player struct {
	Health uint8 'wire:"0..100"'
	Team   Team
}

//gamewire:value
type Input struct{ Fire bool }
`

func putSchema(t *testing.T, replacements ...string) {
	genPut(t, "game.go", strings.ReplaceAll(strings.NewReplacer(replacements...).Replace(shippedSource), "'", "`"))
}

func ship(t *testing.T, replacements ...string) {
	putSchema(t, replacements...)
	genPut(t, "shipped.txt", mustGen(t)["gamewire_gen.go"])
}

func TestCheckTellsAnAdditionFromAnyOtherChange(t *testing.T) {
	const addition, end = "is an addition: version 2 still serves clients of version 1", "Fire bool }"
	for name, c := range map[string]struct{ old, new, verdict string }{
		"a comment":           {end, end + " // why", "the same on the wire"},
		"a marked field":      {"\tTeam ", "Mana uint8 'wire:\"since=2\"'\nTeam ", addition},
		"a marked message":    {end, end + "\n//gamewire:message since=2\ntype Aim struct{}", addition},
		"a marked kind":       {end, end + "\n//gamewire:entity since=2\ntype Box struct{}", addition},
		"a marked member":     {end, end + "\nconst Green Team = 2 //gamewire:member since=2 older=Red", addition},
		"a second role":       {"//gamewire:value", "//gamewire:message since=2\n//gamewire:value", addition},
		"an unmarked field":   {"\tTeam ", "Mana uint8\nTeam ", "refused: entity Player differs at Mana. To serve them, mark what is new since=2"},
		"an unmarked message": {end, end + "\n//gamewire:message\ntype Aim struct{}", "refused: message Aim is new."},
		"an unmarked kind":    {end, end + "\n//gamewire:entity\ntype Box struct{}", "refused: entity Box is new."},
		"an unmarked member":  {end, end + "\nconst Green Team = 2", "refused: entity Player differs at Team."},
		"a wider range":       {"0..3", "0..4", "refused: message Shot differs."},
		"a range of its size": {"0..100", "0..101", "refused: entity Player differs at Health."},
		"a field less":        {"Health uint8 'wire:\"0..100\"'", "", "refused: entity Player differs at Health."},
		"an old field marked": {"0..3", "0..3,since=2", "refused: message Shot differs."},
		"a new name":          {"Shot", "Blow", "refused: message Blow is new; message Shot is gone."},
		"another id":          {":message", ":message id=5", "refused: message Shot has another id."},
		"a changed value":     {"Fire", "Jump", "refused: a value"},
	} {
		t.Run(name, func(t *testing.T) {
			genIn(t, "game.go", "")
			ship(t)
			putSchema(t, c.old, c.new)
			refused := strings.HasPrefix(c.verdict, "refused")
			if _, err := gen(t, "--check"); name != "a comment" {
				assert.ErrorContains(t, err, "stale output")
				assert.ErrorContains(t, err, c.verdict)
			}

			mustGen(t)
			out, err := gen(t, "--check", "--against", "shipped.txt")
			if refused {
				assert.ErrorContains(t, err, c.verdict)
			} else {
				assert.NoError(t, err)
				assert.Contains(t, out, c.verdict)
			}
		})
	}
}

func TestASchemaWithNoMessageIsComparedToo(t *testing.T) {
	genIn(t, "game.go", "")
	ship(t, "//gamewire:message", "", "//gamewire:entity", "")
	out, err := gen(t, "--check", "--against", "shipped.txt")
	require.NoError(t, err)
	assert.Contains(t, out, "the same on the wire")
}

func TestAVersionThatHasShippedTakesNoMoreAdditions(t *testing.T) {
	const mana = "Mana uint8 'wire:\"since=2\"'\n"
	genIn(t, "game.go", "")
	ship(t, "\tTeam ", mana+"Team ")
	before := genTree(t)["gamewire_gen.go"]

	putSchema(t, "\tTeam ", mana+"Rage uint8 'wire:\"since=2\"'\nTeam ")
	_, err := gen(t, "--against", "shipped.txt")
	assert.ErrorContains(t, err, "differs at Rage. To serve them, mark what is new since=3")
	assert.Equal(t, before, genTree(t)["gamewire_gen.go"])

	putSchema(t, "\tTeam ", mana+"Rage uint8 'wire:\"since=3\"'\nTeam ")
	out, err := gen(t, "--against", "shipped.txt")
	require.NoError(t, err)
	assert.Contains(t, out, "version 3 still serves clients of version 2")
}

func TestTheShippedFileMayBeSavedOnWindowsButMustBeGeneratedCode(t *testing.T) {
	genIn(t, "game.go", "")
	ship(t)
	genPut(t, "windows.txt", "\ufeff"+strings.ReplaceAll(genTree(t)["shipped.txt"], "\n", "\r\n"))
	mustGen(t, "--check", "--against", "windows.txt")

	_, err := gen(t, "--check", "--against", "game.go")
	assert.ErrorContains(t, err, "game.go: it is not a whole gamewire_gen.go")
	_, err = gen(t, "--check", "--against", "")
	assert.ErrorContains(t, err, "give --against")
}

func TestAChangeInsideAnEntitysListIsNamed(t *testing.T) {
	const lists = "Name string 'wire:\"max=9\"'\nBag []Gem 'wire:\"max=4\"'\nTeam "
	const gem = "type Gem struct{ Cut uint8 }\n//gamewire:value"
	genIn(t, "game.go", "")
	ship(t, "\tTeam ", lists, "//gamewire:value", gem)
	for verdict, edit := range map[string]*strings.Replacer{
		"differs at Bag.":       strings.NewReplacer("max=4", "max=5"),
		"differs at Bag[].Cut.": strings.NewReplacer("uint8 }", "uint16 }"),
	} {
		putSchema(t, "\tTeam ", edit.Replace(lists), "//gamewire:value", edit.Replace(gem))
		_, err := gen(t, "--against", "shipped.txt")
		assert.ErrorContains(t, err, verdict)
	}
}

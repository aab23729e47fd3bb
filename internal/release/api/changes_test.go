package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// released is two packages: an internal one, and the public one that imports it.
const released = `package core
type Stats struct{ Lost int }
func (Stats) Rate() float64
---
package p
import "p/internal/core"
const Limit = 32
var ErrFull error
type Stats = core.Stats
type Game interface{ Step(turn int) }
type Config struct{ Port uint16 ` + "`json:\"port\"`" + `; base; secret int }
type base struct{ Name string }
func (base) Reset()
type handle struct{}
func (*handle) Close() error
func Open(cfg Config, then func(n int)) *handle
func Max[T ~int | ~uint](all ...T) T
`

type onlyImport struct{ *types.Package }

func (i onlyImport) Import(string) (*types.Package, error) { return i.Package, nil }

func featuresOf(source string) []string {
	var pkg *types.Package
	fset := token.NewFileSet()
	for i, text := range strings.Split(source, "---") {
		config := types.Config{Importer: onlyImport{pkg}, IgnoreFuncBodies: true}
		text = strings.ReplaceAll(text, "T) T\n", "T) T {}\n") // a generic function needs a body
		pkg = must(config.Check([]string{"p/internal/core", "p"}[i], fset, []*ast.File{must(parser.ParseFile(fset, "", text, 0))}, nil))
	}
	return goFeatures(pkg)
}

func TestEachKindOfChangeIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "go.txt")
	require.NoError(t, check(path, featuresOf(released), true))
	for _, c := range []struct{ from, to, gone string }{
		{"var ErrFull error", "", "var ErrFull error"},
		{"func Open", "func open", "func Open(Config, func(int)) *handle"},
		{"func(n int)", "func(n int64)", "func Open(Config, func(int)) *handle"},
		{"= 32", "= 64", "const Limit untyped int = 32"},
		{"Limit =", "Limit int =", "const Limit untyped int = 32"},
		{"Step(turn int)", "Step(turn int); Stop()", "type Game interface{Step(int)}"},
		{"Step(turn int)", "Step(turn int); stop()", "type Game interface{Step(int)}"},
		{"Port uint16", "Port int", "type Config struct, Port uint16 `json:\"port\"`"},
		{`"port"`, `"udp"`, "type Config struct, Port uint16 `json:\"port\"`"},
		{"Name string", "", "type Config struct, promoted Name string"},
		{"(base) Reset", "(*base) Reset", "method (Config) Reset()"},
		{"Close() error", "Close()", "method (*handle) Close() error"},
		{"Lost int", "lost int", "type Stats struct, Lost int"},
		{"Rate() float64", "Rate() float32", "method (Stats) Rate() float64"},
		{"~int | ~uint", "~int", "func Max[$0 interface{~int | ~uint}](...$0) $0"},
		{"...T", "[]T", "func Max[$0 interface{~int | ~uint}](...$0) $0"},
	} {
		assert.ErrorContains(t, check(path, featuresOf(strings.Replace(released, c.from, c.to, 1)), false), "- pkg p, "+c.gone+"\n")
	}
}

func TestWhatNoProgramCanSeeIsNotListed(t *testing.T) {
	changed := strings.NewReplacer("turn", "number", "cfg", "c", "n int", "int", "secret", "other", "base", "common",
		"core.Stats", "core.Counts", "type Stats struct", "type Counts struct", "(Stats)", "(Counts)").Replace(released)
	require.ElementsMatch(t, featuresOf(released), featuresOf(changed))
}

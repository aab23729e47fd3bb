package goback

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

const (
	module        = "github.com/gamewire/gamewire/"
	bitstreamPath = module + "bitstream"
	quantizePath  = module + "quantize"
	messagePath   = module + "game/message"
	replicatePath = module + "game/replicate"
	wirePath      = module + "game/wire"
)

// locals are the names that generated methods declare, less any final digits.
var locals = []string{"m", "w", "r", "base", "other", "codes", "i", "known", "a", "b"}

// harmless are more such names, which never hide a type that the method refers to.
var harmless = []string{"from", "to", "t", "tag", "tags", "k", "v", "found", "entries"}

func isLocal(name string) bool { return slices.Contains(locals, strings.TrimRight(name, "0123456789")) }

func (g *generator) declared(name string) bool {
	_, taken := g.schema.Declared[name]
	return taken
}

func newGenerator(s *schema.Schema, opts Options) *generator {
	g := &generator{
		schema: s, opts: opts,
		made: map[string]bool{}, imports: map[string]string{}, varNames: map[any]string{},
	}
	g.walk.Target = g
	return g
}

// fresh takes a name that nobody else refers to, so any that is free will do.
func (g *generator) fresh(want string) string {
	if isLocal(want) || slices.Contains(harmless, strings.TrimRight(want, "0123456789_")) {
		want += "_pkg"
	}
	name := want
	for n := 2; ; n++ {
		if !g.declared(name) && !g.made[name] && !token.IsKeyword(name) && types.Universe.Lookup(name) == nil {
			g.made[name] = true
			return name
		}
		name = want + strconv.Itoa(n)
	}
}

// use imports a package, and returns its name in this file.
func (g *generator) use(importPath string) string {
	if g.imports[importPath] == "" {
		name := path.Base(importPath)
		if !token.IsIdentifier(name) || token.IsExported(name) || name == "init" {
			name = "pkg"
		}
		g.imports[importPath] = g.fresh(name)
	}
	return g.imports[importPath]
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// knownAs reports whether an import is sure to have a name without being given it.
func (g *generator) knownAs(importPath, name string) bool {
	ours := strings.HasPrefix(importPath, module) || slices.Contains([]string{"maps", "math", "slices", "time"}, importPath)
	return ours && path.Base(importPath) == name
}

func (g *generator) wire() string { return g.use(wirePath) }

func unexported(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// variable returns the package-level variable that stands for key, and declares
// it if this is its first use.
func (g *generator) variable(key any, name string, value func() string) string {
	if g.varNames[key] == "" {
		g.varNames[key] = g.fresh(unexported(name))
		fmt.Fprintf(&g.vars, "%s = %s\n", g.varNames[key], value())
	}
	return g.varNames[key]
}

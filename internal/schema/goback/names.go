package goback

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"regexp"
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
		schema:     s,
		opts:       opts,
		made:       map[string]bool{},
		everLocal:  map[string]bool{},
		imports:    map[string]string{},
		varNames:   map[any]string{},
		defaults:   map[string]*schema.Value{},
		axisTypes:  map[*schema.Type][]*schema.Type{},
		multiplies: map[storedScale]bool{},
	}
	g.walk.Target = g
	g.walk.Joins = g.joins
	return g
}

// reserved reports whether the walk's own variables may have a name.
func reserved(name string) bool {
	return isLocal(name) || slices.Contains(harmless, strings.TrimRight(name, "0123456789_"))
}

// free reports whether a name means nothing in the file.
func (g *generator) free(name string) bool {
	return !g.declared(name) && !g.made[name] && !token.IsKeyword(name) && types.Universe.Lookup(name) == nil
}

// numbered returns want for 1, and after that want and the number.
func numbered(want string, n int) string {
	if n == 1 {
		return want
	}
	return want + strconv.Itoa(n)
}

// fresh takes a name that nobody else refers to, so any that is free will do.
func (g *generator) fresh(want string) string {
	if reserved(want) {
		want += "_pkg"
	}
	for n := 1; ; n++ {
		if name := numbered(want, n); g.free(name) && !g.everLocal[name] {
			g.made[name] = true
			return name
		}
	}
}

// libraries are the packages that a method may come to use after it has named a variable.
var libraries = []string{"bitstream", "maps", "math", "message", "quantize", "replicate", "slices", "time", "wire"}

// local takes a name for a variable, which hides nothing and is the only one in its method.
func (g *generator) local(want string) string {
	if reserved(want) || !g.free(want) || slices.Contains(libraries, want) {
		want += "Code"
	}
	// Beginning past those in use keeps a struct of many fields from taking quadratic time.
	for n := g.locals[want] + 1; ; n++ {
		if name := numbered(want, n); g.free(name) && g.locals[name] == 0 {
			g.locals[name] = 1
			g.locals[want] = n
			g.everLocal[name] = true
			return name
		}
	}
}

var (
	selection = regexp.MustCompile(`\.\pL[\pL\d_]*|\[\d+]`)
	capitals  = regexp.MustCompile(`^\p{Lu}+`)
)

// localName returns a name for the code of a place, such as gunsAmmo for m.Guns[i].Ammo.
func localName(place string) string {
	path := strings.NewReplacer(".", "", "[", "", "]", "").Replace(strings.Join(selection.FindAllString(place, -1), ""))
	name := strings.TrimLeft(path, "0123456789")
	index := strings.TrimSuffix(path, name) // a name cannot begin with it
	return capitals.ReplaceAllStringFunc(cmp.Or(name, "code"), strings.ToLower) + index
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

package gofront

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"path"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// An opaqueError is about a type of another package that no tag can make sendable.
type opaqueError struct {
	typeName string
	cause    error
}

func (e *opaqueError) Error() string {
	cause := e.cause
	for inner, ok := e, true; ok; inner, ok = errors.AsType[*opaqueError](cause) {
		cause = inner.cause
	}
	return fmt.Sprintf(`%s cannot be sent, because %v; tag the field wire:"-" to leave it out, or give it a type of your own`,
		e.typeName, cause)
}

// spell returns a type as the user's source would have it.
func (p *source) spell(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == p.pkg {
			return ""
		}
		return other.Name()
	})
}

// declAt describes a declaration. One of another package is put at the user's line that led to it.
func (p *source) declAt(obj types.Object, at schema.Pos) schema.Decl {
	if obj.Pkg() == p.pkg {
		return p.decl(obj)
	}
	return schema.Decl{Name: obj.Name(), Pos: at}
}

func (p *source) goType(obj *types.TypeName) schema.GoType {
	if obj.Pkg() == p.pkg {
		return schema.GoType{Name: obj.Name()}
	}
	return schema.GoType{Name: obj.Name(), Import: obj.Pkg().Path()}
}

// canName reports whether generated code may refer to a type.
func (p *source) canName(obj *types.TypeName) bool {
	if obj.Pkg() == p.pkg {
		return true
	}
	rooted := "/" + obj.Pkg().Path() + "/"
	at := strings.LastIndex(rooted, "/internal/")
	if at < 0 || p.imports.direct[obj.Pkg().Path()] {
		return obj.Exported()
	}
	return obj.Exported() && at > 0 && strings.HasPrefix("/"+p.imports.find(".").ImportPath+"/", rooted[:at+1])
}

// isTime reports whether a type is time.Time, or is declared over it.
func (p *source) isTime(t types.Type) bool {
	body, ok := t.Underlying().(*types.Struct)
	if !ok || body.NumFields() == 0 || body.Field(0).Pkg().Path() != "time" {
		return false
	}
	pkg, err := p.imports.Import("time")
	return err == nil && types.Identical(body, pkg.Scope().Lookup("Time").Type().Underlying())
}

// home returns the source of another package, for its directives and comments.
// It is empty if there is none to read.
func (p *source) home(pkg *types.Package) *source {
	if pkg == p.pkg {
		return p
	}
	if p.homes[pkg] == nil {
		p.homes[pkg] = new(source)
		if l := p.imports.find(pkg.Path()); !l.Standard {
			if parsed, err := parse(l.Dir); err == nil {
				p.homes[pkg] = parsed
			}
		}
	}
	return p.homes[pkg]
}

// nameStandIns settles the names that the user did not choose: those of types
// from other packages, of unexported structs, and of structs with options handed down.
func (p *source) nameStandIns() {
	taken := map[string]bool{}
	name := func(own bool, d *schema.Decl, spelled schema.GoType, hint string) {
		if own != (spelled.Name == "") {
			return
		}
		if !own {
			d.Name = cmp.Or(hint, d.Name)
			if taken[strings.ToLower(d.Name)] && spelled.Import != "" {
				d.Name = exported(letters(path.Base(spelled.Import))) + d.Name
			}
			for taken[strings.ToLower(d.Name)] {
				d.Name += "_"
			}
		}
		taken[strings.ToLower(d.Name)] = true
	}
	for _, own := range []bool{true, false} {
		for _, e := range p.schema.Enums {
			name(own, &e.Decl, e.Go, "")
		}
		for _, s := range p.schema.Structs {
			name(own, &s.Decl, s.Go, p.hints[s])
		}
	}
}

// letters returns the ASCII letters of a package's path, or a word if it has none.
func letters(text string) string {
	kept := strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' {
			return c
		}
		return -1
	}, text)
	return cmp.Or(kept, "other")
}

// Package gofront builds a schema from the annotated structs of a Go package.
package gofront

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gamewire/gamewire/internal/infile"
	"github.com/gamewire/gamewire/internal/schema"
)

// maxSource bounds a package's Go files together. It leaves room for embedded assets.
const maxSource = 64 << 20

// ErrNoSchema means that a package marks no type for gamewire gen.
var ErrNoSchema = errors.New("no type is marked //gamewire:message, //gamewire:entity, //gamewire:input or //gamewire:value")

// Load returns the finished schema of the package in dir. It does not read
// earlier output, and the package need not compile: only the types in the
// schema must make sense. What is wrong with them is a [schema.Mistakes].
func Load(dir string) (*schema.Schema, error) {
	p, err := parse(dir)
	if err != nil {
		return nil, err
	}
	if len(p.marks) == 0 && len(p.mistakes) == 0 {
		return nil, ErrNoSchema
	}
	p.checkTypes(dir)
	s := p.build()
	s.Finish(&p.mistakes)
	if err := p.mistakes.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Survey is for a schema from elsewhere whose Go code is to go in dir. It
// returns the name of the package there, if any, and what that declares.
func Survey(dir string) (name string, declared map[string]schema.Pos, err error) {
	p, err := parse(dir)
	if err != nil {
		return "", nil, err
	}
	for _, m := range p.marks {
		p.mistakes.Add(m.pos, "a package has one schema, from Go or from XML; give the XML a package of its own")
	}
	return p.name, p.declared, p.mistakes.Err()
}

// A source is a package on its way to being a schema.
type source struct {
	fset     *token.FileSet
	files    []*ast.File
	name     string
	marks    []mark
	members  map[string]*memberMark // by the name of the constant
	docs     map[token.Pos]string   // by the position of the name
	declared map[string]schema.Pos
	mistakes schema.Mistakes

	pkg        *types.Package
	typeErrors map[schema.Pos]string // the first on each line
	info       types.Info
	imports    *imports
	homes      map[*types.Package]*source

	structs      map[structKey]*builder
	hints        map[*schema.Struct]string // a name for each struct that has options handed down
	enums        map[*types.TypeName]*schema.Enum
	foreignEnums map[*types.TypeName]*schema.Enum // marked in their own packages
	unions       map[*types.TypeName]*schema.Struct
	empty        *schema.Struct // see emptyStruct
	schema       schema.Schema
}

func parse(dir string) (*source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	p := &source{fset: token.NewFileSet(), docs: map[token.Pos]string{}, declared: map[string]schema.Pos{}}
	p.members = map[string]*memberMark{}
	room := maxSource
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name == schema.GoFile || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		path := filepath.Join(dir, name)
		text, err := infile.Read(path, room)
		switch {
		case !isBuilt(name, text):
			continue
		case errors.Is(err, infile.ErrTooLarge):
			return nil, fmt.Errorf("%s: the package's Go files exceed the size limit of %d MiB in all; give the schema a package of its own", path, maxSource>>20)
		case err != nil:
			return nil, fmt.Errorf("reading the package: %w", err)
		}
		room -= len(text)
		if err := p.parseFile(path, text); err != nil {
			return nil, err
		}
	}
	if err := p.mistakes.Err(); err != nil {
		return nil, err
	}
	for _, file := range p.files {
		p.index(file)
		p.findMarks(file)
	}
	return p, nil
}

// isBuilt reports whether a file's name and constraints make it part of the
// package. If its head makes no sense, the parser will say where.
func isBuilt(name string, text []byte) bool {
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	built, err := context.MatchFile("", name)
	return built || err != nil
}

func (p *source) parseFile(path string, text []byte) error {
	file, err := parser.ParseFile(p.fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		for _, e := range list {
			p.mistakes.Add(schema.Pos{File: e.Pos.Filename, Line: e.Pos.Line}, "%s", e.Msg)
		}
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the package: %w", err)
	}
	if p.name == "" {
		p.name = file.Name.Name
	} else if file.Name.Name != p.name {
		p.mistakes.Add(p.pos(file.Package), "package %s is in the directory of package %s", file.Name.Name, p.name)
	}
	p.files = append(p.files, file)
	return nil
}

func (p *source) pos(at token.Pos) schema.Pos {
	position := p.fset.Position(at)
	return schema.Pos{File: position.Filename, Line: position.Line}
}

func (p *source) decl(obj types.Object) schema.Decl {
	return schema.Decl{Name: obj.Name(), Doc: p.docs[obj.Pos()], Pos: p.pos(obj.Pos())}
}

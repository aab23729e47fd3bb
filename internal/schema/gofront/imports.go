package gofront

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// checkTypes resolves what it can. Errors are kept to explain a type that the
// schema turns out to need; the rest are the compiler's business, and many are
// only uses of code that is yet to be generated.
func (p *source) checkTypes(dir string) {
	p.typeErrors = map[schema.Pos]string{}
	p.imports = p.listImports(dir)
	p.info.Types = map[ast.Expr]types.TypeAndValue{}
	config := types.Config{
		IgnoreFuncBodies: true,
		FakeImportC:      true,
		Importer:         p.imports,
		Error: func(err error) {
			if e, ok := errors.AsType[types.Error](err); ok && p.typeErrors[p.pos(e.Pos)] == "" {
				p.typeErrors[p.pos(e.Pos)] = strings.Join(strings.Fields(e.Msg), " ")
			}
		},
	}
	p.pkg, _ = config.Check(p.name, p.fset, p.files, &p.info)
}

// imports has the go command find and compile other packages.
type imports struct {
	types.Importer
	dir    string
	direct map[string]bool // the paths that the package itself imports
	listed map[string]listing
}

type listing struct {
	ImportPath, Dir, Export string
	Standard                bool
	Error                   struct{ Err string }
}

func (p *source) listImports(dir string) *imports {
	im := &imports{dir: dir, direct: map[string]bool{}, listed: map[string]listing{}}
	im.Importer = importer.ForCompiler(p.fset, "gc", im.open)
	var paths []string
	for _, file := range p.files {
		for _, spec := range file.Imports {
			if path, _ := strconv.Unquote(spec.Path.Value); path != "C" && !strings.Contains(path, "...") {
				paths = append(paths, path)
				im.direct[path] = true
			}
		}
	}
	if len(paths) > 0 {
		im.list(paths...)
	}
	return im
}

// list records something for each path, if only an error.
func (im *imports) list(paths ...string) {
	var out, complaint bytes.Buffer
	var missing listing
	// The schema's own package may not compile until its code is generated.
	export := fmt.Sprint("-export=", paths[0] != ".")
	cmd := exec.Command("go", append([]string{"list", "-e", export, "-json=ImportPath,Dir,Export,Standard,Error", "--"}, paths...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = im.dir, &out, &complaint
	if err := cmd.Run(); err != nil {
		missing.Error.Err = fmt.Sprintf("go list: %v: %s", err, &complaint)
	}
	for _, path := range paths {
		im.listed[path] = missing
	}
	for decoder := json.NewDecoder(&out); ; {
		var l listing
		if decoder.Decode(&l) != nil {
			return
		}
		im.listed[l.ImportPath] = l
		if len(paths) == 1 {
			im.listed[paths[0]] = l
		}
	}
}

// find describes a package. The path "." is the schema's own.
func (im *imports) find(path string) listing {
	if _, ok := im.listed[path]; !ok && !strings.Contains(path, "...") {
		im.list(path)
	}
	return im.listed[path]
}

func (im *imports) open(path string) (io.ReadCloser, error) {
	l := im.find(path)
	if l.Export == "" {
		return nil, errors.New(cmp.Or(l.Error.Err, "it does not compile"))
	}
	return os.Open(l.Export)
}

// explain returns why something that was declared at pos is invalid.
func (p *source) explain(pos schema.Pos) string {
	if cause := p.typeErrors[pos]; strings.Contains(cause, "recursive") {
		return "the type is recursive, so its size is unbounded; refer to items of a list by index"
	} else if cause != "" {
		return cause
	}
	// The type checker says nothing more about names from an import that failed.
	var causes []string
	for _, file := range p.files {
		for _, spec := range file.Imports {
			if at := p.pos(spec.Pos()); at.File == pos.File && strings.HasPrefix(p.typeErrors[at], "could not import") {
				causes = append(causes, p.typeErrors[at])
			}
		}
	}
	return cmp.Or(strings.Join(causes, "; "), "it depends on a declaration that does not compile")
}

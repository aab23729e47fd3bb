package api

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

const module = "github.com/gamewire/gamewire/"

// publicFolders finds the packages that a game can import. It also opens every
// folder of the module, so that go's test cache notices a change to any file.
func publicFolders(t *testing.T) (folders []string) {
	private := func(name string) bool {
		return slices.Contains([]string{"internal", "testdata", "cmd", "examples", "bench", "clients"}, name)
	}
	require.NoError(t, fs.WalkDir(os.DirFS(toolchain.Root()), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case filepath.Ext(path) == ".go" && !strings.HasSuffix(path, "_test.go") && !slices.ContainsFunc(strings.Split(path, "/"), private):
			folders = append(folders, "./"+filepath.Dir(path))
		}
		return nil
	}))
	return without(folders, nil)
}

func TestListingOfGo(t *testing.T) {
	if strconv.IntSize != 64 {
		t.Skip("the listing has the constants of a 64-bit machine")
	}
	list := toolchain.Command(t, "go", append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, publicFolders(t)...)...)
	list.Dir, list.Stderr = toolchain.Root(), t.Output()
	out, err := list.Output()
	require.NoError(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var features []string
	for path := range exports {
		features = append(features, goFeatures(must(compiled.Import(path)))...)
	}
	Check(t, "go.txt", features)
}

// A goLister describes all that a program can use of one package, in the style of Go's own api/go1.txt.
type goLister struct {
	pkg      *types.Package
	features []string
	names    map[*types.TypeName]string // of hidden types that have been reached
}

func goFeatures(pkg *types.Package) []string {
	l := &goLister{pkg: pkg, names: map[*types.TypeName]string{}}
	var objects []types.Object
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			objects = append(objects, object)
			if alias, ok := object.Type().(*types.Alias); ok && alias.Obj() == object {
				if target, ok := types.Unalias(alias).(*types.Named); ok && hidden(target.Obj()) && l.names[target.Obj()] == "" {
					l.names[target.Obj()] = name
				}
			}
		}
	}
	for _, object := range objects {
		switch name := object.Name(); object := object.(type) {
		case *types.Const:
			l.add("const %s %s = %s", name, l.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			l.add("var %s %s", name, l.spell(object.Type()))
		case *types.Func:
			l.add("func %s%s%s", name, l.typeParams(object.Signature().TypeParams()), l.signature(object.Signature()))
		case *types.TypeName:
			if named, ok := types.Unalias(object.Type()).(*types.Named); ok && (!object.IsAlias() || l.names[named.Obj()] == name) {
				l.addType(name, named)
			} else {
				l.add("type %s = %s", name, l.spell(object.Type()))
			}
		}
	}
	return l.features
}

// hidden reports whether a program cannot name a type, though it may get values of it.
func hidden(name *types.TypeName) bool {
	return name.Pkg() != nil && (!name.Exported() || strings.Contains(name.Pkg().Path()+"/", "/internal/"))
}

func (l *goLister) add(format string, args ...any) {
	l.features = append(l.features, "pkg "+strings.TrimPrefix(l.pkg.Path(), module)+", "+fmt.Sprintf(format, args...))
}

func (l *goLister) addType(name string, t *types.Named) {
	head := name + l.typeParams(t.TypeParams())
	onValue, onPointer := types.NewMethodSet(t), types.NewMethodSet(types.NewPointer(t))
	if s, ok := t.Underlying().(*types.Struct); ok {
		l.add("type %s struct", head)
		l.addFields(name, t, s, map[*types.Struct]bool{})
	} else {
		// An interface takes one line, since a method more breaks those who implement it.
		l.add("type %s %s", head, l.spell(t.Underlying()))
	}
	for m := range onPointer.Methods() {
		receiver := name
		if onValue.Lookup(m.Obj().Pkg(), m.Obj().Name()) == nil {
			receiver = "*" + name
		}
		if m.Obj().Exported() {
			l.add("method (%s) %s%s", receiver, m.Obj().Name(), l.signature(m.Type().(*types.Signature)))
		}
	}
}

// addFields lists the fields that s gives to outer, which is s or embeds it.
func (l *goLister) addFields(name string, outer types.Type, s *types.Struct, seen map[*types.Struct]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	for i := range s.NumFields() {
		f := s.Field(i)
		if found, path, _ := types.LookupFieldOrMethod(outer, true, f.Pkg(), f.Name()); found == f && f.Exported() {
			line := f.Name() + " " + l.spell(f.Type())
			if len(path) > 1 {
				line = "promoted " + line // which a literal cannot set
			}
			if s.Tag(i) != "" {
				line += " `" + s.Tag(i) + "`"
			}
			l.add("type %s struct, %s", name, line)
		}
		inner := f.Type().Underlying()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem().Underlying()
		}
		if inner, ok := inner.(*types.Struct); ok && f.Embedded() {
			l.addFields(name, outer, inner, seen)
		}
	}
}

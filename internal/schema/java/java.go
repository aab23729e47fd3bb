// Package java is the back end that prints a schema as Java 17, for the runtime
// in clients/java. docs/codecs.md describes the result.
//
// The output is ASCII, since javac 17 reads source in the platform's encoding.
package java

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/port"
)

// Options says where generated classes go.
type Options struct {
	// Package is names parted by dots. Empty means the schema's package.
	Package string
}

const (
	// constants is the public static fields of generated classes. Each would hide a type of its name.
	constants = "MAX_BYTES MAX_DELTA_BYTES WIRE_TYPE WIRE_ENTITY INSTANCE"

	// libraries is the packages that generated code names in full.
	libraries = "gamewire java"

	keywords = `_ abstract assert boolean break byte case catch char class const continue default do double else enum
		extends false final finally float for goto if implements import instanceof int interface long native new null
		package private protected public return short static strictfp super switch synchronized this throw throws
		transient true try void volatile while`
)

// device matches what Windows does not allow as the name of a file.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`)

// Generate returns a file for each type, and one for the schema itself. It
// fails only if the package cannot be used.
func Generate(s *schema.Schema, opts Options) ([]schema.File, error) {
	pkg := opts.Package
	if top, _, _ := strings.Cut(pkg, "."); pkg == "" {
		if pkg = s.Package; !port.ValidPath(pkg, nil) {
			pkg = strings.ToLower(port.Title(s))
		}
		pkg = port.NewScope(keywords, libraries).Take(pkg)
	} else if pkg == "gamewire" || top == "java" || !port.ValidPath(pkg, port.NewScope(keywords)) {
		return nil, fmt.Errorf("%q cannot be the Java package; give names parted by dots, such as com.example.net, "+
			"that are neither keywords nor a library's", pkg)
	}
	holder, reserved := port.Title(s)+"Schema", port.NewScope(constants)
	g := &generator{banner: s.Banner(), pkg: pkg, types: port.NewScope(holder)}
	g.classes = port.TypeNames(s, func(name string) bool {
		return reserved[name] || strings.EqualFold(name, holder) || device.MatchString(name)
	})
	for _, class := range g.classes {
		g.types[class] = true
	}

	g.file(holder, func(l language) { l.holder(s, holder) })
	for _, e := range s.Enums {
		g.file(g.classes[e.Name], func(l language) { l.enum(e) })
	}
	for _, st := range s.Structs {
		g.file(g.classes[st.Name], func(l language) { l.class(st) })
	}
	return g.files, nil
}

type generator struct {
	banner, pkg string
	classes     map[string]string // by the names in the schema
	types       port.Scope        // all that the package declares
	files       []schema.File
}

// file adds the file of the class that body prints, importing what it uses.
func (g *generator) file(class string, body func(language)) {
	l := language{g, new(port.Printer), port.Scope{}}
	body(l)
	var head port.Printer
	head.Add(g.banner)
	head.Gap()
	head.Line("package %s;", g.pkg)
	head.Gap()
	for _, name := range slices.Sorted(maps.Keys(l.imports)) {
		head.Line("import gamewire.%s;", name)
	}
	head.Gap()
	g.files = append(g.files, schema.File{Name: class + ".java", Data: append(head.Bytes(), l.Bytes()...)})
}

// Doc escapes all that could end a comment, begin a Unicode escape or make a tag.
func (l language) Doc(text string) {
	lines := port.DocLines(text, func(c rune) string {
		if c > '~' || strings.ContainsRune(`*\@`, c) {
			return fmt.Sprintf("&#%d;", c)
		}
		return string(c)
	})
	if len(lines) == 1 {
		l.Line("/** %s */", lines[0])
	} else if len(lines) > 1 {
		l.Add("/**")
		for _, line := range lines {
			l.Add(strings.TrimRight(" * "+line, " "))
		}
		l.Add(" */")
	}
}

func (l language) holder(s *schema.Schema, name string) {
	var types []string
	for _, st := range s.Messages() {
		types = append(types, l.classes[st.Name]+".WIRE_TYPE")
	}
	if len(s.Older) > 0 {
		types = append([]string{"new long[] {" + port.Fingerprints(l, s) + "}"}, types...)
	}
	l.Doc("The messages that were generated with this class.")
	l.Block("public final class "+name, func() {
		l.List(fmt.Sprintf("public static final %s INSTANCE = new %[1]s(%s,", l.Runtime("Schema"), l.Unsigned(s.Fingerprint)), types)
		l.Gap()
		l.Line("private %s() {}", name)
	})
}

func (l language) enum(e *schema.Enum) {
	name, members := l.classes[e.Name], l.members(e)
	number := &schema.Type{Kind: schema.Int, Width: e.Width, Signed: e.Signed && !e.Flags}
	l.Doc(e.Doc)
	if e.Flags {
		l.Block("public final class "+name, func() {
			for i, m := range e.Members {
				value := fmt.Sprintf("%#x", uint64(m.Value))
				if long(number) {
					value += "L"
				}
				l.Documented(m.Doc, l.Doc, fmt.Sprintf("public static final %s %s = %s;", l.Type(number), members[i], value))
			}
			l.Gap()
			l.Line("private %s() {}", name)
		})
		return
	}
	l.Block("public enum "+name, func() {
		for i, m := range e.Members {
			end := ","
			if i == len(members)-1 {
				end = ";"
			}
			l.Documented(m.Doc, l.Doc, fmt.Sprintf("%s(%s)%s", members[i], l.Long(m.Value), end))
		}
		l.Gap()
		l.Doc("The member's number in the schema.")
		l.Line("public final %s value;", l.Type(number))
		l.Gap()
		l.Block(fmt.Sprintf("%s(%s value)", name, l.Type(number)), func() { l.Add("this.value = value;") })
	})
}

// members returns the names of an enum's constants.
func (l language) members(e *schema.Enum) []string {
	names := port.MemberNames(e)
	for i, name := range names {
		names[i] = l.Constant(name)
	}
	return port.Scope{}.TakeAll(names)
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gamewire/gamewire/internal/infile"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/csharp"
	"github.com/gamewire/gamewire/internal/schema/goback"
	"github.com/gamewire/gamewire/internal/schema/gofront"
	"github.com/gamewire/gamewire/internal/schema/java"
	"github.com/gamewire/gamewire/internal/schema/typescript"
	"github.com/gamewire/gamewire/internal/schema/xmlfront"

	// Generated code imports these, and a game the scene. Because the tool does too,
	// "go get -tool" puts all that they need into a game's go.sum.
	_ "github.com/gamewire/gamewire/game/message"
	_ "github.com/gamewire/gamewire/game/replicate"
	_ "github.com/gamewire/gamewire/game/scene"
	_ "github.com/gamewire/gamewire/game/wire"
)

// maxXML bounds the XML files together. It has room for as many classes and fields as a schema may have.
const maxXML = 4 << 20

type genFlags struct {
	check              bool
	against            string
	csharpDir, javaDir string
	typescriptDir      string
	csharp             csharp.Options
	java               java.Options
	xml                xmlfront.Options
}

func newGenCommand() *cobra.Command {
	var f genFlags
	cmd := &cobra.Command{
		Use:   "gen [FILE.xml...]",
		Short: "Compile a schema to Go, C#, Java and TypeScript",
		Long: `Compile a schema to Go, C#, Java and TypeScript.

The schema is the structs of the Go package in this directory that are marked
//gamewire:entity, //gamewire:input, //gamewire:message or //gamewire:value, or
else the classes of the XML files. Its Go code goes to ` + schema.GoFile + ` here.
After a mistake nothing is written. Only files that gen wrote for this package
are replaced or removed.`,
		Example: `  //go:generate go tool gamewire gen
  gamewire gen --csharp ../Assets/Net --csharp-namespace Arena.Net
  gamewire gen --typescript ../web/src/net
  gamewire gen --max-array 32 messages.xml
  gamewire gen --check --against shipped.txt`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.validate(cmd, args); err != nil {
				return err
			}
			err := f.run(cmd.OutOrStdout(), args)
			// Editors look for file:line at the start of a line.
			if mistakes, ok := errors.AsType[schema.Mistakes](err); ok {
				fmt.Fprintln(cmd.ErrOrStderr(), mistakes)
				return errors.New("the schema has mistakes; nothing was written")
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.csharpDir, "csharp", "", "also write C# to this `directory`")
	flags.StringVar(&f.csharp.Namespace, "csharp-namespace", "", "the `name` of its namespace (default: the Go package's, capitalised)")
	flags.StringVar(&f.javaDir, "java", "", "also write Java to this `directory`")
	flags.StringVar(&f.java.Package, "java-package", "", "the `name` of its package (default: the Go package's)")
	flags.StringVar(&f.typescriptDir, "typescript", "", "also write TypeScript to this `directory`")
	flags.BoolVar(&f.check, "check", false, "write nothing; fail if any output is stale")
	flags.StringVar(&f.against, "against", "", "fail unless the schema only adds to that of this `file`, the "+schema.GoFile+" that shipped")
	flags.StringVar(&f.xml.Package, "package", "", "for XML, the Go package's `name` (default: that of the package here, or of the directory)")
	flags.IntVar(&f.xml.MaxString, "max-string", xmlfront.DefaultBound, "for XML, the most `bytes` in a string")
	flags.IntVar(&f.xml.MaxArray, "max-array", xmlfront.DefaultBound, "for XML, the most `items` in an array")
	return cmd
}

func (f *genFlags) validate(cmd *cobra.Command, files []string) error {
	for _, name := range []string{"package", "max-string", "max-array"} {
		if len(files) == 0 && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s applies only to XML files; a Go schema says that itself", name)
		}
	}
	for language, detail := range map[string]string{"csharp": "csharp-namespace", "java": "java-package", "typescript": ""} {
		flags := cmd.Flags()
		if (flags.Changed(language) || flags.Changed(detail)) && flags.Lookup(language).Value.String() == "" {
			return fmt.Errorf("give --%s the directory to write to", language)
		}
	}
	if cmd.Flags().Changed("against") && f.against == "" {
		return errors.New("give --against the " + schema.GoFile + " that shipped")
	}
	if f.xml.MaxString < 1 || f.xml.MaxArray < 1 {
		return errors.New("--max-string and --max-array must be at least 1")
	}
	return nil
}

func (f *genFlags) run(stdout io.Writer, files []string) error {
	s, err := f.load(files)
	if err == nil && f.against != "" {
		err = checkAgainst(stdout, s, f.against)
	}
	if err != nil {
		return err
	}
	out := newGenOutput(s)
	code, err := goback.Generate(s, goback.Options{Structs: len(files) > 0})
	out.add(".", ".go", code)
	if err == nil && f.csharpDir != "" {
		code, err = csharp.Generate(s, f.csharp)
		out.add(f.csharpDir, ".cs", code)
	}
	if err == nil && f.javaDir != "" {
		code, err = java.Generate(s, f.java)
		out.add(f.javaDir, ".java", code)
	}
	if err != nil {
		return err
	}
	if f.typescriptDir != "" {
		out.add(f.typescriptDir, ".ts", typescript.Generate(s))
	}
	if err := out.compare(); err != nil {
		return err
	}
	if f.check {
		return explainStale(out.stale(), s)
	}
	return out.commit()
}

func (f *genFlags) load(files []string) (*schema.Schema, error) {
	if len(files) > 0 {
		return f.loadXML(files)
	}
	s, err := gofront.Load(".")
	if errors.Is(err, gofront.ErrNoSchema) {
		dir, _ := os.Getwd()
		return nil, fmt.Errorf("in %s %w; mark one, or name an XML file. If the schema is gone, delete %s", dir, err, schema.GoFile)
	}
	return s, err
}

func (f *genFlags) loadXML(files []string) (*schema.Schema, error) {
	var sources []xmlfront.Source
	room := maxXML
	for _, name := range files {
		if info, err := os.Stat(name); strings.HasSuffix(name, ".go") || err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is not an XML file; for a Go schema, run gen in its package with no arguments", name)
		}
		data, err := infile.Read(name, room)
		if errors.Is(err, infile.ErrTooLarge) {
			return nil, fmt.Errorf("%s: the XML exceeds the size limit of %d MiB in all; split it into schemas, each in a package of its own", name, maxXML>>20)
		} else if err != nil {
			return nil, err
		}
		room -= len(data)
		sources = append(sources, xmlfront.Source{Name: name, Data: data})
	}
	here, declared, err := gofront.Survey(".")
	if err != nil {
		return nil, err
	}
	opts := f.xml
	opts.Declared = declared
	if opts.Package, err = choosePackage(f.xml.Package, here); err != nil {
		return nil, err
	}
	return xmlfront.Parse(opts, sources...)
}

// choosePackage names the Go package for an XML schema.
func choosePackage(asked, here string) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	ofDir := strings.NewReplacer("-", "", ".", "", " ", "").Replace(strings.ToLower(filepath.Base(dir)))
	switch name := cmp.Or(asked, here, ofDir); {
	case here != "" && name != here:
		return "", fmt.Errorf("--package is %s, but the Go files here are package %s", name, here)
	case token.IsIdentifier(name) && name != "_":
		return name, nil
	case asked != "":
		return "", fmt.Errorf("--package must be a Go identifier, not %q", name)
	}
	return "schema", nil
}

package crosstest

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/everytype"
	"github.com/gamewire/gamewire/internal/schema/port"
	"github.com/gamewire/gamewire/internal/schema/typescript"
	"github.com/gamewire/gamewire/internal/toolchain"
)

// notForTypeScript is the behaviours that docs/codecs.md does not promise of it.
var notForTypeScript = []string{
	// Its streams and quantizers have only what a schema can use.
	"mixed fields, whole and damaged", "a truncated writer forgets the rest", "arguments that were float32",
	"messages have the same layouts and sizes",
	// It decodes into new objects.
	"reused values allocate nothing", "reused maps and unions allocate nothing", "reused lists of entities allocate nothing",
	// It has no compressor, and stores what it sends.
	"a compressed message shrinks",
	// Its inflater overlooks some damage that leaves the content's size right.
	"damaged deflate streams get the same verdict",
}

var onlyForTypeScript = []behaviour{
	expect("messages have the same routes", messageRoutes),
	expect("damaged deflate streams that Go reads are read alike", func(s *script) {
		damagedStreams(s)
		s.excuseRefusals()
	}),
}

func generateTypeScript(t *testing.T) string {
	return generate(t, func(s *schema.Schema) ([]schema.File, error) { return typescript.Generate(s), nil })
}

func TestTypeScriptAgreesWithGo(t *testing.T) {
	t.Parallel()
	driver := filepath.Join(toolchain.TypeScript(t), "test", "codec", "driver", "driver.ts")
	main := fmt.Sprintf("import { drive } from %s;\n", port.Quote(driver))
	var modules []string
	shapes := map[string]*shape{}
	for _, s := range schemas() {
		main += fmt.Sprintf("import * as %s from \"./%[1]s/%s\";\n", s.Package, typescript.FileName)
		modules = append(modules, s.Package)
		for _, st := range s.Structs {
			shapes[s.Package+"."+st.Name] = shapeOf(&schema.Type{Kind: schema.Nested, Struct: st})
		}
	}
	main += fmt.Sprintf("drive({ %s }, %s);\n", strings.Join(modules, ", "), must(json.Marshal(shapes)))
	entry := filepath.Join(generateTypeScript(t), "main.ts")
	require.NoError(t, os.WriteFile(entry, []byte(main), 0o666))

	p := startPlayer(t, []string{"node", toolchain.BundleTypeScript(t, entry, "node")})
	for _, b := range slices.Concat(behaviours, onlyForTypeScript) {
		if !slices.Contains(notForTypeScript, b.name) {
			t.Run(b.name, func(t *testing.T) { p.play(t, b.script()) })
		}
	}
}

// strictest is the options of a new Vite project, and the strict ones that it leaves out.
const strictest = `{"compilerOptions": {
	"target": "ES2022", "module": "ESNext", "moduleResolution": "bundler", "lib": ["ES2022", "DOM"], "types": [],
	"strict": true, "noUncheckedIndexedAccess": true, "exactOptionalPropertyTypes": true, "noUnusedLocals": true,
	"erasableSyntaxOnly": true, "isolatedModules": true, "verbatimModuleSyntax": true, "allowImportingTsExtensions": true,
	"declaration": true, "noEmit": true, "paths": {"gamewire": ["./types/index.d.ts"]}
}}`

func TestGeneratedTypeScriptPassesTheCompilerAndTheLinter(t *testing.T) {
	t.Parallel()
	client := toolchain.TypeScript(t)
	run := func(tool string, args ...string) {
		toolchain.Run(t, "node", append([]string{filepath.Join(client, "node_modules", tool)}, args...)...)
	}
	project := generateTypeScript(t)
	addExample(t, "ts", filepath.Join(project, "everytype", "example.ts"), "%s")
	run("oxlint/bin/oxlint", "--deny-warnings", project)

	require.NoError(t, os.WriteFile(filepath.Join(project, "tsconfig.json"), []byte(strictest), 0o666))
	run("typescript/bin/tsc", "--project", client, "--emitDeclarationOnly", "--outDir", filepath.Join(project, "types"))
	run("typescript/bin/tsc", "--project", project)
}

func messageRoutes(s *script) {
	for _, st := range everyType().Messages() {
		t, reply := everytype.New(st.Name).(message.Message).WireType(), "none"
		if t.Reply != nil {
			reply = t.Reply.Name
		}
		to := map[message.Direction]string{message.Both: "both", message.ToServer: "server", message.ToClient: "client"}[t.Direction]
		s.ask("", "use", "everytype."+st.Name)
		s.ask(words(t.Name, uint64(t.ID), t.Channel, to, t.MaxBytes, reply), "route")
	}
}

// A shape tells the driver's mirror.ts how the manual says that a value is held.
type shape struct {
	Kind   string       `json:"kind"`
	Size   int          `json:"size,omitempty"`
	Key    *shape       `json:"key,omitempty"`
	Item   *shape       `json:"item,omitempty"`
	Fields []shapeField `json:"fields"`
}

type shapeField struct {
	Name  string `json:"name"`
	Shape *shape `json:"shape"`
}

func shapeOf(t *schema.Type) *shape {
	if t == nil {
		return nil
	}
	kinds := map[schema.Kind]string{
		schema.Bool: "bool", schema.Time: "time", schema.Reference: "ref", schema.String: "string", schema.Bytes: "bytes",
		schema.Array: "array", schema.List: "list", schema.Optional: "optional", schema.Map: "map", schema.Nested: "struct", schema.Union: "union",
	}
	s := &shape{Kind: kinds[t.Kind], Size: t.Len, Key: shapeOf(t.Key), Item: shapeOf(t.Elem), Fields: []shapeField{}}
	switch {
	case t.Parts() == 1:
		return &shape{Kind: "float", Size: t.Width}
	case t.Parts() > 1:
		s.Kind = "struct"
		for _, axis := range strings.Fields("x y z w")[:t.Parts()] {
			s.Fields = append(s.Fields, shapeField{axis, &shape{Kind: "float", Size: 32}})
		}
	case t.Struct != nil:
		for _, f := range t.Struct.Fields {
			name := f.Name
			if name == "ToString" {
				name += "_"
			}
			if t.Kind == schema.Nested {
				name = port.Camel(name)
			}
			s.Fields = append(s.Fields, shapeField{name, shapeOf(f.Type)})
		}
	case s.Kind == "":
		s.Kind = integerShape(t)
	}
	return s
}

func integerShape(t *schema.Type) string {
	var reach float64
	signed := t.Signed
	switch {
	case t.Kind == schema.Flags && t.Enum.Mask() >= 1<<31:
		return "uint64"
	case t.Kind == schema.Enumerated:
		signed = t.Enum.Signed
		reach = max(-float64(t.Enum.Members[0].Value), float64(t.Enum.Members[len(t.Enum.Members)-1].Value))
	case t.Ranged:
		reach = max(-float64(t.Lo), float64(t.Hi), float64(t.Hi)-float64(t.Lo))
	case t.Kind == schema.Int:
		reach = math.Ldexp(1, t.Width)
	}
	switch {
	case reach < 1<<53:
		return "number"
	case signed:
		return "int64"
	}
	return "uint64"
}

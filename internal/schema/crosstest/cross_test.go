package crosstest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/csharp"
	"github.com/gamewire/gamewire/internal/schema/java"
	"github.com/gamewire/gamewire/internal/toolchain"
)

// A behaviour is a script, which is written once for all the drivers.
type behaviour struct {
	name   string
	script func() *script
}

func expect(name string, write func(*script)) behaviour {
	return behaviour{name, sync.OnceValue(func() *script {
		s := new(script)
		write(s)
		return s
	})}
}

var behaviours = []behaviour{
	expect("every width at every offset", everyWidthAtEveryOffset),
	expect("mixed fields, whole and damaged", mixedFieldsWholeAndDamaged),
	expect("values wider than their field are refused", valuesWiderThanTheirField),
	expect("a count beyond the input fails at once", countBeyondTheInput),
	expect("text of every size", textOfEverySize),
	expect("ill-formed text is refused", illFormedText),
	expect("a truncated writer forgets the rest", truncatedWriter),
	expect("half steps and their neighbours", halfStepsAndTheirNeighbours),
	expect("ranges of every size", rangesOfEverySize),
	expect("arguments that were float32", argumentsThatWereFloat32),
	expect("a schema means every digit", aSchemaMeansEveryDigit),
	expect("NaN, infinities and empty rotations", numbersThatAreNoNumbers),
	expect("zero and the identity are exact", zeroAndIdentityAreExact),
	expect("angles of many turns", anglesOfManyTurns),
	expect("directions and rotations, with ties", directionsAndRotations),

	expect("random values and their deltas", randomValues),
	expect("damaged values get the same verdict", damagedValues),
	expect("values outside the schema are refused", refusedValues),
	expect("reused values allocate nothing", reusedValuesAllocateNothing),
	expect("new values hold the defaults", newValuesHoldTheDefaults),
	expect("compressed values decode alike", compressedValues),
	expect("a compressed message shrinks", compressionShrinks),
	expect("damaged payloads get the same verdict", damagedPayloads),
	expect("damaged deflate streams get the same verdict", damagedStreams),
	expect("entities have the same codes", entityCodes),
	expect("schemas and types describe themselves alike", descriptions),
	expect("messages have the same layouts and sizes", layoutsAndSizes),
	expect("a default's text survives", defaultTextSurvives),
	expect("times, embedded structs and those of other packages", idiomaticValues),
	expect("maps, unions and references", compositeValues),
	expect("maps that break their rules are refused", refusedMaps),
	expect("reused maps and unions allocate nothing", reusedCompositesAllocateNothing),
	expect("reused lists of entities allocate nothing", reusedListsOfEntitiesAllocateNothing),
	expect("values round alike", roundedValues),
	expect("entities blend alike", blendedEntities),
	expect("each version has the same bits", valuesOfEachVersion),
	expect("enums that have grown have the same codes", grownCodes),
	expect("the XML example", theXMLExample),
}

func playAll(t *testing.T, driver ...string) {
	p := startPlayer(t, driver)
	for _, b := range behaviours {
		t.Run(b.name, func(t *testing.T) { p.play(t, b.script()) })
	}
}

func clients(path string) string {
	return filepath.Join(toolchain.Root(), "clients", path)
}

// generate prints all the schemas into a new folder, each in a folder of its own.
func generate(t *testing.T, backEnd func(*schema.Schema) ([]schema.File, error)) string {
	root := t.TempDir()
	for _, s := range schemas() {
		files, err := backEnd(s)
		require.NoError(t, err)
		require.NoError(t, os.Mkdir(filepath.Join(root, s.Package), 0o777))
		for _, f := range files {
			require.NoError(t, os.WriteFile(filepath.Join(root, s.Package, f.Name), f.Data, 0o666))
		}
	}
	return root
}

// addExample puts the manual's example in a language among the generated sources, as the body of a method.
func addExample(t *testing.T, language, path, wrapper string) {
	page, err := os.ReadFile(filepath.Join(toolchain.Root(), "docs", "codecs.md"))
	require.NoError(t, err)
	_, rest, found := strings.Cut(string(page), "```"+language)
	require.True(t, found, "the manual has no example in %s", language)
	example, _, _ := strings.Cut(rest, "```")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, wrapper, example), 0o666))
}

func TestCSharpAgreesWithGo(t *testing.T) {
	t.Parallel()
	toolchain.Find(t, "dotnet")
	sources := generate(t, func(s *schema.Schema) ([]schema.File, error) {
		return csharp.Generate(s, csharp.Options{Namespace: s.Package})
	})
	addExample(t, "csharp", filepath.Join(sources, "Example.cs"),
		"using System; using Gamewire; using everytype; class Example { void Run() {%s} }")
	driver := filepath.Join(toolchain.BuildCSharp(t, clients("tests/codec/Codec.csproj"), "Generated="+sources), "Codec.dll")
	for _, runtime := range []string{"dotnet", "mono"} {
		t.Run(runtime, func(t *testing.T) {
			if runtime == "mono" {
				toolchain.OnlyLong(t)
			}
			t.Parallel()
			playAll(t, runtime, driver)
		})
	}
}

func TestJavaAgreesWithGo(t *testing.T) {
	t.Parallel()
	toolchain.Find(t, "javac")
	output := generate(t, func(s *schema.Schema) ([]schema.File, error) { return java.Generate(s, java.Options{}) })
	addExample(t, "java", filepath.Join(output, "everytype", "Example.java"),
		"package everytype; import gamewire.*; class Example { void run() {%s} }")
	classes := toolchain.BuildJava(t, clients("java/src"), clients("tests/codec"), output)
	playAll(t, "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classes, "Driver")
}

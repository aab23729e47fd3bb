package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/goback"
	"github.com/gamewire/gamewire/internal/schema/gofront"
	"github.com/gamewire/gamewire/internal/schema/xmlfront"
	"github.com/gamewire/gamewire/internal/toolchain"
)

// The tests in testdata/generated need the stored schemas' Go code, which the
// repository does not hold. An overlay adds both to this package.
func TestStoredSchemasCompileAndKeepTheirBytes(t *testing.T) {
	toolchain.Find(t, "go")
	xml := xmlfront.Source{Name: "messages.xml", Data: []byte(readText(t, v1+"smartfox/messages.xml"))}
	schemas := map[string]*schema.Schema{
		"arena":    must(gofront.Load(v1 + "arena")),
		"demo":     must(gofront.Load(v1 + "demo")),
		"smartfox": must(xmlfront.Parse(xmlfront.Options{Package: "smartfox"}, xml)),
	}
	dir, replace := t.TempDir(), map[string]string{}
	for name, s := range schemas {
		for _, file := range must(goback.Generate(s, goback.Options{Structs: name == "smartfox"})) {
			fresh := filepath.Join(dir, name+"_"+file.Name)
			require.NoError(t, os.WriteFile(fresh, file.Data, 0o666))
			replace[must(filepath.Abs(filepath.Join(v1, name, file.Name)))] = fresh
		}
	}
	for _, test := range must(filepath.Glob("testdata/generated/*_test.go")) {
		readText(t, test) // for the test cache
		replace[must(filepath.Abs("generated_"+filepath.Base(test)))] = must(filepath.Abs(test))
	}
	overlay := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": replace})), 0o666))
	out := toolchain.Run(t, "go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-v", "-run", "^TestCodecs|^TestTheStoredDemo")
	require.Contains(t, out, "--- PASS: TestCodecsKeepTheirBytes")
	require.Contains(t, out, "--- PASS: TestTheStoredDemoPlaysWhole")
}

func TestASchemaThatSpellsOutAFloat32KeepsItsLevels(t *testing.T) {
	const source = "package p\n//gamewire:message\ntype Dial struct { Level float64 `wire:\"0..1,step=0.009999999776482582\"` }"
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "p.go"), []byte(source), 0o666))
	code := must(goback.Generate(must(gofront.Load(dir)), goback.Options{}))[0].Data
	require.Contains(t, string(code), "MustExactFloat(0, 1, 0.009999999776482582)")
}

package interop

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var writeMetas = flag.Bool("metas", false, "write the Unity package's .meta files, and remove stale ones")

const unityPackage = "../csharp"

// imported calls f with each path that Unity imports from the package. It skips
// names that begin with a dot or end in a tilde.
func imported(t *testing.T, f func(name string, isDir bool)) {
	require.NoError(t, fs.WalkDir(os.DirFS(unityPackage), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case !strings.HasPrefix(d.Name(), ".") && !strings.HasSuffix(name, "~"):
			f(name, d.IsDir())
		case d.IsDir():
			return fs.SkipDir
		}
		return nil
	}))
}

// webGLOnly are the settings of a plugin that only WebGL builds take.
const webGLOnly = `  serializedVersion: 2
  iconMap: {}
  executionOrder: {}
  defineConstraints: []
  isPreloaded: 0
  isOverridable: 0
  isExplicitlyReferenced: 0
  validateReferences: 1
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      Editor: Editor
    second:
      enabled: 0
      settings:
        DefaultValueInitialized: true
  - first:
      WebGL: WebGL
    second:
      enabled: 1
      settings: {}
`

// meta returns the .meta file for a path. Its GUID is a hash of the path, so it
// is the same in every release.
func meta(name string, isDir bool) string {
	importer, settings := "DefaultImporter", ""
	switch {
	case isDir:
		importer = "folderAsset: yes\nDefaultImporter"
	case name == "package.json":
		importer = "PackageManifestImporter"
	case path.Ext(name) == ".md":
		importer = "TextScriptImporter"
	case path.Ext(name) == ".asmdef":
		importer = "AssemblyDefinitionImporter"
	case path.Ext(name) == ".jslib":
		importer, settings = "PluginImporter", webGLOnly
	case path.Ext(name) == ".cs":
		importer, settings = "MonoImporter", "  serializedVersion: 2\n  defaultReferences: []\n  executionOrder: 0\n  icon: {instanceID: 0}\n"
	}
	guid := sha256.Sum256([]byte("gamewire/" + name))
	return fmt.Sprintf("fileFormatVersion: 2\nguid: %x\n%s:\n  externalObjects: {}\n%s  userData:\n  assetBundleName:\n  assetBundleVariant:\n",
		guid[:16], importer, settings)
}

func readText(t *testing.T, elements ...string) string {
	data, err := os.ReadFile(filepath.Join(elements...))
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// Unity cannot write to a package from git, and ignores a file there that has no .meta.
func TestEveryAssetHasItsMeta(t *testing.T) {
	want, have := map[string]string{}, map[string]string{}
	imported(t, func(name string, isDir bool) {
		if path.Ext(name) == ".meta" {
			have[name] = readText(t, unityPackage, name)
		} else {
			want[name+".meta"] = meta(name, isDir)
		}
	})
	const mend = "run go test ./clients/interop -run Meta -metas"
	for name := range have {
		switch {
		case want[name] != "":
		case *writeMetas:
			require.NoError(t, os.Remove(filepath.Join(unityPackage, name)))
		default:
			t.Errorf("%s describes nothing; %s", name, mend)
		}
	}
	for name, text := range want {
		switch {
		case have[name] == text:
		case *writeMetas:
			require.NoError(t, os.WriteFile(filepath.Join(unityPackage, name), []byte(text), 0o644))
		default:
			t.Errorf("%s is missing or stale; %s", name, mend)
		}
	}
}

func TestThePackageHoldsOnlyWhatUnityCanCompile(t *testing.T) {
	imported(t, func(name string, isDir bool) {
		switch ext := path.Ext(name); {
		case isDir:
		case ext == ".cs":
			assert.True(t, strings.HasPrefix(name, "Runtime/"), "%s is outside the assembly definition", name)
			assert.True(t, strings.HasPrefix(readText(t, unityPackage, name), "#nullable enable\n"), "%s must enable nullable itself", name)
		case ext == ".asmdef":
			assert.True(t, json.Valid([]byte(readText(t, unityPackage, name))), name)
		default:
			assert.Contains(t, []string{".meta", ".json", ".csproj", ".md", ".jslib"}, ext, name)
		}
	})
	assert.Equal(t, readText(t, "../../LICENSE"), readText(t, unityPackage, "LICENSE.md"))
	var manifest struct {
		Name    string
		Samples []struct{ Path string }
	}
	require.NoError(t, json.Unmarshal([]byte(readText(t, unityPackage, "package.json")), &manifest))
	assert.Regexp(t, `^com\.[a-z0-9._-]{1,46}$`, manifest.Name)
	require.Len(t, manifest.Samples, 1)
	assert.DirExists(t, filepath.Join(unityPackage, manifest.Samples[0].Path))
}

func TestTheGuidesCodeIsCodeThatCompiles(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	compiled := squeeze(readText(t, unityPackage, "Samples~/Cubes/CubesGame.cs") + readText(t, "../tests/game/Guide.cs") +
		readText(t, "../../examples/unity/cubes/cubes.go"))
	blocks := regexp.MustCompile("(?s)```(?:csharp|go)\n(.*?)```").FindAllStringSubmatch(readText(t, "../../docs/unity.md")+readText(t, "../../docs/csharp-transport.md"), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.True(t, strings.Contains(compiled, squeeze(block[1])), "neither the sample nor Guide.cs has this:\n%s", block[1])
	}
}

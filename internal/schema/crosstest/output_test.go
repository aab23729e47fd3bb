package crosstest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/csharp"
	"github.com/gamewire/gamewire/internal/schema/java"
	"github.com/gamewire/gamewire/internal/schema/typescript"
)

// both returns a schema's C# and Java files, given the namespace and package.
func both(t *testing.T, s *schema.Schema, place string) []schema.File {
	t.Helper()
	first, err := csharp.Generate(s, csharp.Options{Namespace: place})
	require.NoError(t, err)
	second, err := java.Generate(s, java.Options{Package: place})
	require.NoError(t, err)
	return append(first, second...)
}

func TestOutputRepeatsAndBeginsWithTheBanner(t *testing.T) {
	for _, s := range schemas() {
		files, names := both(t, s, "my.game"), map[string]bool{}
		assert.Equal(t, files, both(t, s, "my.game"))
		assert.Equal(t, typescript.Generate(s), typescript.Generate(s))
		for _, f := range append(files, typescript.Generate(s)...) {
			assert.True(t, strings.HasPrefix(string(f.Data), s.Banner()+"\n"), f.Name)
			assert.NotRegexp(t, `(?i)^(aux|nul)\.`, f.Name, "Windows has no such file")
			assert.False(t, names[strings.ToLower(f.Name)], "%s is another file on Windows", f.Name)
			names[strings.ToLower(f.Name)] = true
		}
	}
}

func TestAnyGoPackageGivesANamespaceAndAPackage(t *testing.T) {
	for pkg, want := range map[string][2]string{
		"arena_net": {"ArenaNet", "arena_net"},
		"native":    {"Native", "native_"},
		"gamewire":  {"Gamewire_", "gamewire_"},
		"system":    {"System_", "system"},
		"游戏":        {"Game", "game"},
	} {
		files := both(t, &schema.Schema{Package: pkg}, "")
		assert.Contains(t, string(files[0].Data), "\nnamespace "+want[0]+"\n")
		assert.Contains(t, string(files[1].Data), "\npackage "+want[1]+";\n")
	}
}

func TestAnUnusableNamespaceOrPackageIsRefused(t *testing.T) {
	for _, places := range [][2]string{
		{"a..b", "a."}, {"1st", "my-game"}, {"My.event", "my.native"}, {"A { } class B", "a; class B"}, {"Gamewire", "gamewire"},
		{"A\n", "java.game"},
	} {
		_, err := csharp.Generate(everyType(), csharp.Options{Namespace: places[0]})
		assert.ErrorContains(t, err, "cannot be the C# namespace")
		_, err = java.Generate(everyType(), java.Options{Package: places[1]})
		assert.ErrorContains(t, err, "cannot be the Java package")
	}
}

func TestNamesAreSpelledAsTheManualSays(t *testing.T) {
	var all strings.Builder
	for _, f := range append(both(t, everyType(), ""), typescript.Generate(everyType())...) {
		all.Write(f.Data)
	}
	for _, want := range []string{
		"public bool ToString_;", "public bool Keywords_;", "public boolean class_;", "NOT_FOUND(404)",
		"  toString_: boolean;", "  class: boolean;", "  NotFound: 404,",
	} {
		assert.True(t, strings.Contains(all.String(), want), "no %s", want)
	}
}

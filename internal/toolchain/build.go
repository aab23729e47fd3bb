package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BuildGo builds commands, named as for go build, and returns their folder.
// Like every build here it is kept for later runs, and must not be changed.
func BuildGo(t testing.TB, packages ...string) string {
	t.Helper()
	args := []string{"build", "-ldflags=-s", "-buildvcs=false"}
	recipe := func() []string { // a build ID covers a package's source, its flags and the compiler
		ids := Run(t, "go", append([]string{"list", "-deps", "-export", "-buildvcs=false", "-f={{.ImportPath}} {{.BuildID}}"}, packages...)...)
		return slices.Concat(args, packages, []string{ids})
	}
	return userCache(t).get(t, recipe, func(dir string) {
		Run(t, "go", slices.Concat(args, []string{"-o", dir}, packages)...)
	})
}

// BuildCSharp builds a project in clients/tests, returns the folder of the result,
// and leaves nothing beside the source. Each property has the form "Name=value".
// A value that is an absolute path must be a folder, and counts by what is in it.
func BuildCSharp(t testing.TB, project string, properties ...string) string {
	t.Helper()
	args := []string{"--configuration", "Release", "--disable-build-servers", "--verbosity", "quiet", "-p:TreatWarningsAsErrors=true"}
	clients := filepath.Join(Root(), "clients")
	recipe := func() []string {
		shared, err := os.ReadFile(filepath.Join(clients, "Directory.Build.props"))
		require.NoError(t, err)
		parts := slices.Concat(args, []string{filepath.Base(project), Run(t, "dotnet", "--list-sdks"), string(shared),
			digest(t, filepath.Join(clients, "csharp")), digest(t, filepath.Join(clients, "tests"))})
		for _, p := range properties {
			name, value, _ := strings.Cut(p, "=")
			if filepath.IsAbs(value) {
				value = digest(t, value)
			}
			parts = append(parts, name, value)
		}
		return parts
	}
	return userCache(t).get(t, recipe, func(dir string) {
		line := append([]string{"build", project, "--artifacts-path", t.TempDir(), "--output", dir}, args...)
		for _, p := range properties {
			line = append(line, "-p:"+p)
		}
		Run(t, "dotnet", line...)
	})
}

// BuildJava compiles all the Java in and below some folders, with every warning
// as an error, and returns the folder of classes.
func BuildJava(t testing.TB, folders ...string) string {
	t.Helper()
	args := []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC",
		"--release", "17", "-Xlint:all", "-Xdoclint:all,-missing", "-Werror", "-encoding", "US-ASCII"}
	recipe := func() []string {
		parts := slices.Concat(args, []string{Run(t, "javac", "-J-XX:TieredStopAtLevel=1", "-version")})
		for _, folder := range folders {
			parts = append(parts, digest(t, folder))
		}
		return parts
	}
	return userCache(t).get(t, recipe, func(dir string) {
		line := slices.Concat(args, []string{"-d", dir})
		for _, folder := range folders {
			require.NoError(t, filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error {
				if filepath.Ext(path) == ".java" {
					line = append(line, path)
				}
				return err
			}))
		}
		Run(t, "javac", line...)
	})
}

package interop

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

// appProject is what "dotnet new console" writes. It targets the SDK's own framework.
const appProject = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <Nullable>enable</Nullable>
  </PropertyGroup>
  <ItemGroup>%s</ItemGroup>
</Project>`

const appProgram = `var w = new Gamewire.BitWriter();
w.WriteBits(5, 3);
Console.Write(w.Bytes[0]);`

func writeText(t *testing.T, text string, elements ...string) {
	path := filepath.Join(elements...)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

// requireAppRuns writes an app into dir, builds it with the SDK on the PATH, and runs it.
func requireAppRuns(t *testing.T, dir, items string) {
	writeText(t, fmt.Sprintf(appProject, items), dir, "App.csproj")
	writeText(t, appProgram, dir, "Program.cs")
	out := t.TempDir()
	toolchain.Run(t, "dotnet", "build", filepath.Join(dir, "App.csproj"), "--output", out, "--disable-build-servers", "-p:NuGetAudit=false")
	assert.Equal(t, "5", toolchain.Run(t, "dotnet", filepath.Join(out, "App.dll")))
}

// cloneClients copies the C# package, and the settings in the folder above it.
func cloneClients(t *testing.T, to string) {
	require.NoError(t, os.CopyFS(filepath.Join(to, "csharp"), os.DirFS(unityPackage)))
	entries, err := os.ReadDir("..")
	require.NoError(t, err)
	for _, entry := range entries {
		if !entry.IsDir() {
			writeText(t, readText(t, "..", entry.Name()), to, entry.Name())
		}
	}
}

// standInForNuGet makes a feed of an older SDK's netstandard2.1 pack the only
// source for the projects below root.
func standInForNuGet(t *testing.T, root, pack string) {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	require.NoError(t, w.AddFS(os.DirFS(pack)))
	manifest, err := w.Create("NETStandard.Library.Ref.nuspec")
	require.NoError(t, err)
	_, err = io.WriteString(manifest, `<package><metadata><id>NETStandard.Library.Ref</id><version>2.1.0</version></metadata></package>`)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	writeText(t, archive.String(), root, "feed", "NETStandard.Library.Ref.2.1.0.nupkg")
	writeText(t, `<configuration><packageSources><clear /><add key="feed" value="feed" /></packageSources></configuration>`, root, "nuget.config")
	t.Setenv("NUGET_PACKAGES", t.TempDir())
}

func TestAnAppThatReferencesTheProjectBuilds(t *testing.T) {
	root := t.TempDir()
	if pack := os.Getenv("GAMEWIRE_NETSTANDARD"); pack != "" {
		standInForNuGet(t, root, pack)
	}
	cloneClients(t, filepath.Join(root, "clients"))
	requireAppRuns(t, filepath.Join(root, "app"), `<ProjectReference Include="../clients/csharp/Gamewire.csproj" />`)
}

// From version 10 on, the SDK fetches netstandard2.1 from them.
func TestTheProjectKeepsItsUsersPackageSources(t *testing.T) {
	root := t.TempDir()
	cloneClients(t, filepath.Join(root, "clients"))
	writeText(t, `<configuration><packageSources><add key="studio-feed" value="." /></packageSources></configuration>`, root, "nuget.config")
	list := toolchain.Command(t, "dotnet", "nuget", "list", "source")
	list.Dir = filepath.Join(root, "clients", "csharp")
	out, err := list.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "studio-feed")
}

// Such a project compiles every file below it, the Unity sample too.
func TestAnAppThatHoldsACopyOfThePackageBuilds(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "addons", "gamewire"), os.DirFS(unityPackage)))
	requireAppRuns(t, dir, "")
}

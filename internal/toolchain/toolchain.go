// Package toolchain finds and runs the outside programs that some tests need:
// the .NET SDK, Mono, the JDK, Node and browsers. It keeps what they build, in
// gamewire-tests under the user's cache folder, and says how much a run should do.
package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Find returns the path of a program. If there is none it skips the test,
// saying so, or fails it if GAMEWIRE_NO_SKIP is set. With -short it always
// skips, since such tests take long and gain nothing from the race detector.
func Find(t testing.TB, program string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short leaves out tests that run %s", program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		missing(t, program+" is not on the PATH")
	}
	return path
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("GAMEWIRE_NO_SKIP") != "" {
		t.Fatalf("%s, and GAMEWIRE_NO_SKIP is set", what)
	}
	t.Skip(what)
}

// Long reports whether GAMEWIRE_LONG asks for every test, at its full size.
func Long() bool { return os.Getenv("GAMEWIRE_LONG") != "" }

// Size returns full if the run is [Long], and otherwise usual.
func Size[T any](usual, full T) T {
	if Long() {
		return full
	}
	return usual
}

// OnlyLong skips the test, saying so, unless the run is [Long].
func OnlyLong(t testing.TB) {
	t.Helper()
	if !Long() {
		t.Skip("this is slow, and runs only with GAMEWIRE_LONG=1")
	}
}

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Command prepares a program that Find has located, to be killed when the test ends.
func Command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Find(t, program), args...)
	cmd.Env = append(os.Environ(),
		"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
		"DOTNET_GENERATE_ASPNET_CERTIFICATE=0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	return cmd
}

// Run runs a program to its end, and returns what it printed. A failure ends the test.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	out, err := Command(t, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

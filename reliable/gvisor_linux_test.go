package reliable_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

func TestListenHearsUnderGVisor(t *testing.T) {
	sandboxed := func(args ...string) ([]byte, error) {
		flags := []string{"--network=none", "--ignore-cgroups", "--root", t.TempDir(), "do"}
		return toolchain.Command(t, "runsc", append(flags, args...)...).CombinedOutput()
	}
	if out, err := sandboxed("true"); err != nil {
		t.Skipf("gVisor does not run here: %v: %s", err, out)
	}
	self, err := os.Executable()
	require.NoError(t, err)
	out, err := sandboxed(self, "-test.v", "-test.run", "TestEverySocketPathCarriesAGame|TestABackloggedSocket/^8_cores")
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: TestEverySocketPathCarriesAGameOverIPv4AndIPv6/listen_127.0.0.1:0")
}

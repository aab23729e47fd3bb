package netns

import (
	"crypto/rand"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// pairVariable names the pair of a test that RunAsClient has started.
const pairVariable = "GAMEWIRE_NETNS_PAIR"

// A Host is a namespace with loopback, and one end of a veth pair that is called "wire".
type Host struct {
	IP string

	t    testing.TB
	name string
}

// Pair makes two hosts, which last as long as the test.
func Pair(t testing.TB) (server, client *Host) {
	t.Helper()
	return newPair(t, "gamewire-"+rand.Text())
}

func hosts(t testing.TB, pair string) (server, client *Host) {
	// RFC 2544 sets these addresses aside for tests.
	return &Host{"198.18.0.1", t, pair + "-server"}, &Host{"198.18.0.2", t, pair + "-client"}
}

func newPair(t testing.TB, pair string) (server, client *Host) {
	t.Helper()
	if os.Getenv("GAMEWIRE_NETNS") == "" {
		t.Skip("set GAMEWIRE_NETNS=1 to run this, as root, with ip, tc and nft installed")
	}
	server, client = hosts(t, pair)
	for _, h := range []*Host{server, client} {
		run(t, "ip netns add "+h.name)
		t.Cleanup(func() { run(t, "ip netns delete "+h.name) })
	}
	run(t, "ip link add name wire netns "+server.name+" type veth peer name wire netns "+client.name)
	for _, h := range []*Host{server, client} {
		h.Run("ip address add " + h.IP + "/24 dev wire")
		h.Run("ip link set wire gso_max_segs 1 up") // or a train of datagrams would be lost as one
		h.Run("ip link set lo up")
		h.Run("nft add table inet test")
		h.Run("nft add chain inet test in { type filter hook input priority 0 ; }")
	}
	return server, client
}

// RunAsClient is Pair for a test whose own process must be on the client, since it opens sockets
// in the background. It runs the test again there and returns nil, and the caller then returns.
// In that second run it returns the hosts. The test must not be a subtest.
func RunAsClient(t testing.TB) (server, client *Host) {
	t.Helper()
	if pair := os.Getenv(pairVariable); pair != "" {
		return hosts(t, pair)
	}
	pair := "gamewire-" + rand.Text()
	_, client = newPair(t, pair)
	again := client.Command(os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	again.Env = append(again.Env, pairVariable+"="+pair)
	out, err := again.CombinedOutput()
	t.Logf("on the client:\n%s", out)
	require.NoError(t, err)
	require.Contains(t, string(out), "--- PASS: "+t.Name())
	return nil, nil
}

func run(t testing.TB, line string) {
	t.Helper()
	words := strings.Fields(line)
	out, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s: %s", line, out)
}

// Run runs a command on the host. Its words are split at spaces, with no shell.
func (h *Host) Run(line string) {
	h.t.Helper()
	run(h.t, "ip netns exec "+h.name+" "+line)
}

// Command returns a program to run on the host until the test ends. It is told of no HTTP proxy,
// since it could reach none.
func (h *Host) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.t.Context(), "ip", append([]string{"netns", "exec", h.name, name}, args...)...)
	for _, variable := range os.Environ() {
		if key, _, _ := strings.Cut(variable, "="); !strings.HasSuffix(strings.ToLower(key), "_proxy") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd
}

// Inside calls f on a thread of the host's. Sockets that f opens stay there.
func (h *Host) Inside(f func() error) {
	h.t.Helper()
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		file, err := os.Open("/run/netns/" + h.name)
		if err == nil {
			defer file.Close()
			err = unix.Setns(int(file.Fd()), unix.CLONE_NEWNET)
		}
		if err == nil {
			err = f()
		}
		result <- err
	}()
	require.NoError(h.t, <-result)
}

// Drop makes the host silently drop what arrives and matches an nftables expression.
func (h *Host) Drop(match string) {
	h.t.Helper()
	h.Run("nft add rule inet test in " + match + " drop")
}

// DropUDP drops all UDP that arrives. Call it on both hosts to cut both ways.
func (h *Host) DropUDP() {
	h.t.Helper()
	h.Drop("meta l4proto udp")
}

// Restore undoes every Drop.
func (h *Host) Restore() {
	h.t.Helper()
	h.Run("nft flush chain inet test in")
}

package guide

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is how long anything may take on a busy machine.
const patience = 90 * time.Second

// A process is a running program, whose output is read in order.
type process struct {
	cmd    *exec.Cmd
	output string // a file
	seen   int    // bytes of it that await has passed
	ended  chan struct{}
}

func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	p := &process{cmd: cmd, output: filepath.Join(t.TempDir(), "output"), ended: make(chan struct{})}
	file, err := os.Create(p.output)
	require.NoError(t, err)
	defer file.Close()
	cmd.Stdout = file
	cmd.Stderr = file
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // tests judge by the output
		close(p.ended)
	}()
	t.Cleanup(p.stop)
	return p
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

// await waits for output that matches, after the last match, and returns the pattern's groups.
func (p *process) await(t *testing.T, pattern string) []string {
	t.Helper()
	re := regexp.MustCompile(pattern)
	deadline := time.After(patience)
	for last := false; ; {
		all := read(t, p.output)
		fresh := all[p.seen:]
		if at := re.FindStringIndex(fresh); at != nil {
			p.seen += at[1]
			return re.FindStringSubmatch(fresh)[1:]
		}
		require.False(t, last, "%s did not print %q, but:\n%s", p.cmd, pattern, all)
		select {
		case <-p.ended:
			last = true
		case <-deadline:
			last = true
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// awaitLines waits for each of the lines in turn.
func (p *process) awaitLines(t *testing.T, lines []string) {
	t.Helper()
	require.NotEmpty(t, lines)
	for _, line := range lines {
		p.await(t, regexp.QuoteMeta(line)+"\n")
	}
}

// skip passes over all the output so far, and returns it.
func (p *process) skip(t *testing.T) string {
	all := read(t, p.output)
	p.seen = len(all)
	return all
}

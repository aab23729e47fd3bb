package crosstest

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

// failed is the answer of a writer or reader that has an error.
const failed = "failed"

// A script is lines for a driver, and the answers that Go expects.
type script struct {
	lines  []string
	checks []func(answer string) error
	flaws  []string // what keeps it from being a fair test
}

// ask adds a line whose answer must be want.
func (s *script) ask(want string, line ...any) {
	s.judge(func(got string) error {
		if got != want && !slices.EqualFunc(strings.Split(got, " "), strings.Split(want, " "), sameWord) {
			return fmt.Errorf("got  %s\nwant %s", got, want)
		}
		return nil
	}, line...)
}

// sameWord takes "nan" for any NaN, from a language that does not tell them apart.
func sameWord(got, want string) bool {
	if got != "nan" {
		return got == want
	}
	n, _ := strconv.ParseUint(want, 16, 64) // any other word gives a number
	return math.IsNaN(math.Float64frombits(n)) || n <= math.MaxUint32 && math.IsNaN(float64(math.Float32frombits(uint32(n))))
}

// excuseRefusals accepts any answer where the script so far expects a failure.
func (s *script) excuseRefusals() {
	for i, check := range s.checks {
		if check(failed) == nil {
			s.checks[i] = func(string) error { return nil }
		}
	}
}

func (s *script) judge(check func(answer string) error, line ...any) {
	s.lines, s.checks = append(s.lines, words(line...)), append(s.checks, check)
}

// require notes a flaw, unless Go itself behaves as the script takes it to.
func (s *script) require(ok bool, flaw string) {
	if !ok {
		s.flaws = append(s.flaws, fmt.Sprintf("line %d: %s", len(s.lines), flaw))
	}
}

// words spells values as the drivers do.
func words(values ...any) string {
	var line []byte
	for _, v := range values {
		line = append(appendWord(line, v), ' ')
	}
	return string(line[:max(len(line)-1, 0)])
}

func word(v any) string { return words(v) }

func appendWord(line []byte, v any) []byte {
	var n uint64
	switch v := v.(type) {
	case string:
		return append(line, v...)
	case []byte:
		return hex.AppendEncode(append(line, 'x'), v)
	case bool:
		if v {
			n = 1
		}
	case uint64:
		n = v
	case float32:
		n = uint64(math.Float32bits(v))
	case float64:
		n = math.Float64bits(v)
	default:
		n = uint64(reflect.ValueOf(v).Int())
	}
	return strconv.AppendUint(line, n, 16)
}

// A player is one process of a driver. It plays many scripts, since a runtime
// is slow to start and to warm up.
type player struct {
	in  *bufio.Writer
	out *bufio.Reader
}

func startPlayer(t *testing.T, driver []string) *player {
	cmd := toolchain.Command(t, driver[0], driver[1:]...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the end of the test has killed it
		if t.Failed() {
			t.Log(&stderr)
		}
	})
	return &player{bufio.NewWriterSize(in, 1<<16), bufio.NewReaderSize(out, 1<<16)}
}

// play gives a script to the driver, and reports the first wrong answer.
func (p *player) play(t *testing.T, s *script) {
	require.Empty(t, s.flaws)
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() { // if a write fails, answers are missing too
		for _, line := range s.lines {
			_, _ = p.in.WriteString(line)
			_ = p.in.WriteByte('\n')
		}
		_, _ = p.in.WriteString("end\n")
		_ = p.in.Flush()
	})
	for i, check := range s.checks {
		answer, err := p.out.ReadString('\n')
		if err != nil {
			t.Fatalf("the driver stopped before line %d: %v", i+1, err)
		}
		if err := check(answer[:len(answer)-1]); err != nil && !t.Failed() {
			t.Errorf("line %d, the last of:\n%s\n%v", i+1, strings.Join(s.lines[max(i-2, 0):i+1], "\n"), err)
		}
	}
	last, _ := p.out.ReadString('\n')
	require.Equal(t, "end\n", last)
}

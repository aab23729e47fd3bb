package guide

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

// buildPage runs the page's commands so far, and checks its types.
func (p *project) buildPage(t *testing.T) {
	client := toolchain.TypeScript(t)
	installed := filepath.Join(client, "node_modules")
	for _, line := range p.pageCommands {
		switch words := strings.Fields(line); {
		case words[0] == "git":
			require.Contains(t, words, "https://"+module+".git")
			clone := filepath.Join(p.dir, words[len(words)-1], "clients", "typescript")
			for _, folder := range []string{"src", "platform"} {
				require.NoError(t, os.CopyFS(filepath.Join(clone, folder), os.DirFS(filepath.Join(client, folder))))
			}
			for _, file := range []string{"package.json", "tsconfig.json"} {
				write(t, read(t, client, file), clone, file)
			}
		case words[len(words)-1] == "ci":
			require.NoError(t, os.Symlink(installed, filepath.Join(p.dir, words[2], "node_modules")))
		case words[1] == "install":
			p.install(t, installed, words[2], words[3:])
		default:
			p.run(t, words...)
		}
	}
	p.pageCommands = nil
	p.run(t, "node", filepath.Join(installed, "typescript", "bin", "tsc"), "--noEmit", "--strict", "--skipLibCheck",
		"--target", "es2022", "--module", "preserve", "page/main.ts")
}

// install stands in for npm install. It unpacks the client, and links its dependencies and some tools from another folder.
func (p *project) install(t *testing.T, from, tarball string, tools []string) {
	modules := filepath.Join(p.dir, "node_modules")
	link := func(name string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(modules, name)), 0o777))
		require.NoError(t, os.Symlink(filepath.Join(from, name), filepath.Join(modules, name)))
	}
	for _, tool := range tools {
		link(tool)
		link(filepath.Join(".bin", tool))
	}
	p.run(t, "tar", "-xzf", tarball)
	require.NoError(t, os.Rename(filepath.Join(p.dir, "package"), filepath.Join(modules, "gamewire")))
	var manifest struct{ Dependencies map[string]string }
	require.NoError(t, json.Unmarshal([]byte(read(t, modules, "gamewire", "package.json")), &manifest))
	for name := range manifest.Dependencies {
		link(name)
	}
}

// A browser is a Chromium that testdata/tabs.mjs drives.
type browser struct {
	t        *testing.T
	commands *json.Encoder
	answers  *json.Decoder
}

// browse builds the page, and starts a browser that lasts until t ends.
func (p *project) browse(t *testing.T, flags ...string) *browser {
	chromium := toolchain.Find(t, "chromium")
	p.buildPage(t)
	cmd := toolchain.Command(t, "node", append([]string{"testdata/tabs.mjs", toolchain.TypeScript(t), chromium}, flags...)...)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Cancel = in.Close // so that it closes the browser
	cmd.WaitDelay = patience
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it reports the end of the test as an error
	return &browser{t: t, commands: json.NewEncoder(in), answers: json.NewDecoder(out)}
}

// A view is what a tab shows.
type view struct {
	Tab           int
	Heading, Text string
	Squares       []square
	WebTransport  bool // a session has opened
}

// A square's position is in the canvas's pixels.
type square struct {
	X, Y          float64
	Colour, Label string
}

const (
	blue   = "#0000ff"
	black  = "#000000"
	orange = "#ffa500"
)

func (v view) all(colour string) []square {
	return slices.DeleteFunc(slices.Clone(v.Squares), func(s square) bool { return s.Colour != colour })
}

func (v view) has(colour string, x, y float64) bool {
	return slices.ContainsFunc(v.all(colour), func(s square) bool { return math.Hypot(s.X-x, s.Y-y) < 4 })
}

func (v view) names(colour, name string) bool {
	return slices.ContainsFunc(v.all(colour), func(s square) bool { return strings.HasPrefix(s.Label, name+" ") })
}

func (b *browser) do(command ...any) (v view) {
	require.NoError(b.t, b.commands.Encode(command))
	require.NoError(b.t, b.answers.Decode(&v), "%v", command)
	return v
}

// await waits until a tab shows something.
func (b *browser) await(tab int, what string, shows func(view) bool) view {
	b.t.Helper()
	deadline := time.Now().Add(patience)
	for {
		v := b.do("look", tab)
		if shows(v) {
			return v
		}
		require.True(b.t, time.Now().Before(deadline), "tab %d does not show %s, but %+v", tab, what, v)
		time.Sleep(50 * time.Millisecond)
	}
}

// join opens a tab, and waits for its own square.
func (b *browser) join(address string) int {
	b.t.Helper()
	return b.await(b.do("open", address).Tab, "its player", func(v view) bool { return len(v.all(blue)) == 1 }).Tab
}

// meet moves each of two tabs' players to a place of its own, and waits until both tabs show both there.
func (b *browser) meet(first, second int) {
	b.t.Helper()
	b.do("point", first, 60, 80)
	b.do("point", second, 280, 250)
	b.await(first, "both moves", func(v view) bool { return v.has(blue, 60, 80) && v.has(black, 280, 250) })
	b.await(second, "both moves", func(v view) bool { return v.has(black, 60, 80) && v.has(blue, 280, 250) })
}

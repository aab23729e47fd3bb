package toolchain

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Browser is a headless one that reaches only this machine. Use it from the test's goroutine.
type Browser struct {
	t        testing.TB
	commands *json.Encoder
	answers  *json.Decoder
}

// StartBrowser starts "chromium" or "firefox" until the test ends. An exception
// that a page does not catch fails the test.
func StartBrowser(t testing.TB, kind string) *Browser {
	t.Helper()
	// It ends when its input does, since killing it would leave the browser running.
	cmd := exec.Command(Find(t, "node"), filepath.Join(TypeScript(t), "test", "browser", "remote.mjs"), kind, Find(t, kind))
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = in.Close()
		assert.NoError(t, cmd.Wait())
	})
	b := &Browser{t, json.NewEncoder(in), json.NewDecoder(out)}
	t.Cleanup(func() {
		var uncaught []string
		b.do(&uncaught, "uncaught")
		assert.Empty(t, uncaught)
	})
	return b
}

func (b *Browser) do(result any, command ...any) {
	b.t.Helper()
	answer := struct {
		Value any
		Error string
	}{Value: result}
	require.NoError(b.t, b.commands.Encode(command))
	require.NoError(b.t, b.answers.Decode(&answer))
	require.Empty(b.t, answer.Error, "%v", command)
}

// A Tab is one page of a [Browser].
type Tab struct {
	browser *Browser
	number  int
}

// Open loads a page in a window of its own. The prelude is JavaScript that runs before the page's.
func (b *Browser) Open(url, prelude string) Tab {
	b.t.Helper()
	tab := Tab{browser: b}
	b.do(&tab.number, "window", url, prelude)
	return tab
}

// Duplicate opens the page again, with a copy of its sessionStorage and no prelude.
// The new tab is in the same window, and hides this one.
func (t Tab) Duplicate() Tab {
	copied := Tab{browser: t.browser}
	t.browser.do(&copied.number, "duplicate", t.number)
	return copied
}

// Close closes the tab's window.
func (t Tab) Close() { t.browser.do(nil, "close", t.number) }

// Show brings the tab to the front of its window.
func (t Tab) Show() { t.browser.do(nil, "front", t.number) }

// Reload returns once the page has loaded again.
func (t Tab) Reload() { t.browser.do(nil, "reload", t.number) }

// Press holds down a key, such as "ArrowLeft".
func (t Tab) Press(key string) { t.browser.do(nil, "press", t.number, key) }

// Release lets go of a key.
func (t Tab) Release(key string) { t.browser.do(nil, "release", t.number, key) }

// Click clicks at a point of the window, in pixels.
func (t Tab) Click(x, y float64) { t.browser.do(nil, "click", t.number, x, y) }

// Evaluate stores what a JavaScript expression resolves to, as json.Unmarshal does. The result may be nil.
func (t Tab) Evaluate(expression string, result any) {
	t.browser.t.Helper()
	t.browser.do(result, "evaluate", t.number, expression)
}

// Await waits up to two minutes for a JavaScript expression to be true.
func (t Tab) Await(condition string) {
	t.browser.t.Helper()
	t.browser.do(nil, "await", t.number, condition)
}

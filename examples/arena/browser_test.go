package main

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/examples/internal/bundle"
	"github.com/gamewire/gamewire/internal/toolchain"
)

var picture = flag.String("picture", "", "play for a while, and save a picture of the page in this PNG file")

// browsers is how many scenarios play at once. Each mostly waits for the game's clock.
const browsers = 2

// The scenarios are in testdata/browser. Each has an arena with no bots, and takes a browser that is free.
func TestInABrowser(t *testing.T) {
	t.Parallel()
	free := make(chan browser, browsers)
	for range browsers {
		free <- launchBrowser(t)
	}
	withMarkup := []string{"-name", "<b>ada</b>"}
	for _, s := range []struct {
		name, scenario string
		args           []string
		slow           bool
	}{
		{"the switches, plots and field are explained", "explanations", nil, false},
		{"the measures show interpolation and prediction", "switches", nil, true},
		{"the hit rate shows rewind, and leaves out shots at nothing", "hitRate", nil, true},
		{"a death is explained, swaps equipment and finishes a quest", "deathAndRewards", withMarkup, false},
		{"a battle ends with its result, and takes nobody late", "result", []string{"-battle", "12s"}, true},
		{"leaving has a warning, and a double click no error", "leaving", nil, false},
		{"controls are in force after a second tab, a reload and a restart", "reloadAndRestart", nil, false},
		{"seven tabs play", "sevenTabs", nil, true},
		{"every control works by keyboard", "keyboardAlone", nil, false},
		{"chat stays text, and a refused line stays in the box", "chat", withMarkup, false},
		{"a phone from elsewhere drives by touch", "phoneFromElsewhere", nil, false},
	} {
		t.Run(s.name, func(t *testing.T) {
			if s.slow {
				toolchain.OnlyLong(t)
			}
			t.Parallel()
			b := <-free
			defer func() { free <- b }()
			b.play(t, s.scenario, "", append(s.args, "-bots", "0", "-port", "0"))
		})
	}
}

func TestPicture(t *testing.T) {
	if *picture == "" {
		t.Skip("-picture names no file")
	}
	launchBrowser(t).play(t, "picture", *picture, []string{"-bots", "27", "-port", "0"})
}

// A browser is headless Chromium, behind testdata/browser/main.mjs.
type browser struct {
	orders  *json.Encoder
	answers *json.Decoder
}

func launchBrowser(t *testing.T) browser {
	toolchain.TypeScript(t)
	// It ends with its input. A kill would leave the browser's profile behind.
	node := exec.Command("node", filepath.Join("testdata", "browser", "main.mjs"), toolchain.Find(t, "chromium"))
	node.Stderr = os.Stderr
	in := must(node.StdinPipe())
	out := must(node.StdoutPipe())
	require.NoError(t, node.Start())
	t.Cleanup(func() {
		assert.NoError(t, in.Close())
		assert.NoError(t, node.Wait())
	})
	return browser{json.NewEncoder(in), json.NewDecoder(out)}
}

// play runs a scenario against an arena with these flags, which it restarts when asked.
func (b browser) play(t *testing.T, scenario, argument string, args []string) {
	address, stop := startStoppable(t, args)
	for {
		require.NoError(t, b.orders.Encode(map[string]string{"scenario": scenario, "address": address.String(), "argument": argument}))
		var answer struct {
			Restart bool
			Failure string
		}
		require.NoError(t, b.answers.Decode(&answer))
		if !answer.Restart {
			if answer.Failure != "" {
				t.Error(answer.Failure)
			}
			return
		}
		stop()
		_, stop = startStoppable(t, append(args, "-port", address.Port()))
	}
}

var buildPage = sync.OnceValues(func() (fs.FS, error) { return bundle.Page("examples/arena/page") })

// startStoppable is like start, but takes the port from args, and also returns what stops the arena early.
func startStoppable(t *testing.T, args []string) (address *url.URL, stop func()) {
	page, err := buildPage()
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	printed := background(t, func(_ context.Context, out io.Writer) error {
		defer close(stopped)
		return serve(ctx, must(parseFlags(args)), page, out)
	})
	return must(url.Parse(printed)), func() {
		cancel()
		<-stopped
	}
}

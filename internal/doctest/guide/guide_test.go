package guide

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

func TestTheGameWorksAfterEachStep(t *testing.T) {
	p := newProject(t)
	checks := []func(*testing.T){p.schema, p.serverAndBot, p.page, p.unity, p.badLink, p.rooms, p.tokens, p.deploy}
	steps := readSteps(t)
	require.Len(t, steps, len(checks))
	for i, s := range steps {
		p.follow(t, s) // outside the subtest, so that -run can pick any step
		t.Run(s.title, checks[i])
	}
}

// serve starts the server, and returns its public key.
func (p *project) serve(t *testing.T, line string) string {
	return p.startLine(t, line).await(t, `scene: serving .*key=(gw1-public-\w{64})`)[0]
}

// playUnity compiles the Assets folder, and plays its component with some fields set.
func (p *project) playUnity(t *testing.T, fields ...string) *process {
	editor, err := filepath.Abs("testdata/unity")
	require.NoError(t, err)
	built := toolchain.BuildCSharp(t, filepath.Join(editor, "Editor.csproj"), "Assets="+filepath.Join(p.dir, "unity", "Assets"), "Editor="+editor)
	args := []string{filepath.Join(built, "Editor.dll")}
	for _, field := range fields {
		args = append(args, p.ports.Replace(field))
	}
	return startProcess(t, toolchain.Command(t, "dotnet", args...))
}

func get(t *testing.T, client *http.Client, address string) (status int, body string) {
	response, err := client.Get(address)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

// botWith starts a copy of the bot that has a token and the server's key.
func (p *project) botWith(t *testing.T, token, key string) *process {
	const plain = "options := scene.DialOptions{}"
	require.Contains(t, p.files["bot/main.go"], plain)
	options := fmt.Sprintf("options := scene.DialOptions{Token: []byte(%q)}\noptions.ServerKey.UnmarshalText([]byte(%q))", token, key)
	write(t, strings.Replace(p.ports.Replace(p.files["bot/main.go"]), plain, options, 1), p.dir, "member", "main.go")
	return p.startLine(t, "go run ./member")
}

func (p *project) schema(t *testing.T) {
	assert.FileExists(t, filepath.Join(p.dir, "game", "gamewire_gen.go"))
	assert.FileExists(t, filepath.Join(p.dir, "page", "gamewire_gen.ts"))
}

func (p *project) serverAndBot(t *testing.T) {
	p.start(t, "./server").await(t, "scene: serving")
	p.start(t, "./bot").awaitLines(t, p.expected)
}

func (p *project) page(t *testing.T) {
	p.start(t, "./server").await(t, "scene: serving")
	_, page := get(t, http.DefaultClient, p.links[0])
	assert.Equal(t, p.files["public/index.html"], page)

	t.Run("Chromium", func(t *testing.T) {
		b := p.browse(t)
		first := b.join(p.links[0])
		second := b.join(p.links[0])
		coin := b.do("look", first).all(orange)
		require.Len(t, coin, 1)
		b.do("point", first, coin[0].X, coin[0].Y)
		b.await(second, "a score", func(v view) bool { return strings.HasPrefix(v.Text, "guest has ") })
		b.meet(first, second)

		b.do("reload", first)
		v := b.await(first, "its old square", func(v view) bool { return v.has(blue, 60, 80) })
		assert.Len(t, v.all(black), 1)
	})
}

func (p *project) unity(t *testing.T) {
	toolchain.Find(t, "dotnet")
	p.serve(t, "go run ./server")
	editor := p.playUnity(t, "address=127.0.0.1:40000")
	editor.await(t, `name=guest x=10 others=Cube@`)

	t.Run("Chromium", func(t *testing.T) {
		b := p.browse(t)
		tab := b.join(p.ports.Replace("http://localhost:8080"))
		b.await(tab, "Unity's player at the right wall", func(v view) bool {
			return slices.ContainsFunc(v.all(black), func(s square) bool { return s.X == 330 })
		})
		for pixel, x := range map[int]string{170 - 5*16: "-5", 170 + 5*16: "5"} {
			b.do("point", tab, pixel, 170)
			editor.await(t, "others=Capsule@"+x+",Cube@")
		}
	})
}

func (p *project) badLink(t *testing.T) {
	p.serve(t, "go run ./server")
	relay := p.start(t, "relay")
	relay.await(t, "Relaying")
	bot := p.start(t, "./bot")
	bot.await(t, "guest has 2\n")

	t.Run("Unity", func(t *testing.T) {
		editor := p.playUnity(t, "address=127.0.0.1:40001")
		editor.await(t, `x=10 others=Capsule@\S+,Cube@`)
		editor.await(t, `guest has \d`)
	})
	t.Run("Chromium", func(t *testing.T) {
		t.Parallel() // tabs do not use the relay
		require.Len(t, p.links, 2)
		b := p.browse(t)
		b.meet(b.join(p.links[0]), b.join(p.links[1]))
	})
	t.Run("outage", func(t *testing.T) {
		toolchain.OnlyLong(t)
		t.Parallel()
		relay.stop()
		time.Sleep(15 * time.Second) // as the guide says
		scores := regexp.MustCompile(`has (\d+)`).FindAllStringSubmatch(bot.skip(t), -1)
		before, _ := strconv.Atoi(scores[len(scores)-1][1])
		p.start(t, "relay")
		after, _ := strconv.Atoi(bot.await(t, `guest has (\d+)\n`)[0])
		assert.Greater(t, after, before)
	})
}

func (p *project) rooms(t *testing.T) {
	p.start(t, "./server").await(t, "scene: serving")

	t.Run("Chromium", func(t *testing.T) {
		b := p.browse(t)
		tab := b.join(p.ports.Replace("http://localhost:8080"))
		v := b.do("look", tab)
		assert.Equal(t, "lobby", v.Heading)
		assert.Empty(t, v.all(orange))
		b.do("click", tab)
		b.await(tab, "a match", func(v view) bool { return v.Heading == "match" && len(v.all(orange)) == 1 })
		p.start(t, "./bot")
		b.await(tab, "the match's end", func(v view) bool { return v.Heading == "lobby" })
	})
	p.start(t, "./bot").awaitLines(t, p.expected)
}

func (p *project) tokens(t *testing.T) {
	key := p.start(t, "./server").await(t, `scene: serving .*key=(\S+) `)[0]
	p.start(t, "./bot").awaitLines(t, p.expected)

	login := p.ports.Replace("http://localhost:8080/login")
	for _, name := range []string{"", strings.Repeat("x", 65)} {
		status, _ := get(t, http.DefaultClient, login+"?name="+name)
		assert.Equal(t, http.StatusBadRequest, status)
	}
	write(t, "secret", p.dir, "public", ".env")
	status, _ := get(t, http.DefaultClient, p.ports.Replace("http://localhost:8080/.env"))
	assert.Equal(t, http.StatusNotFound, status)

	t.Run("Unity", func(t *testing.T) {
		address := regexp.MustCompile(`login = "(.*)"`).FindStringSubmatch(p.files["unity/Assets/Coins.cs"])[1]
		p.playUnity(t, "address=127.0.0.1:40000", "serverKey="+key, "login="+address).await(t, "room=match name=cy x=10 ")
	})
	t.Run("Chromium", func(t *testing.T) {
		require.Len(t, p.links, 2)
		b := p.browse(t)
		ann := b.join(p.links[0])
		b.meet(ann, b.join(p.links[1]))
		b.do("reload", ann)
		b.await(ann, "names, and its old square", func(v view) bool {
			return v.names(blue, "ann") && v.names(black, "bob") && v.has(blue, 60, 80) && len(v.all(black)) == 1
		})
		nameless := b.do("open", p.ports.Replace("http://localhost:8080")).Tab
		b.await(nameless, "what to do", func(v view) bool { return strings.Contains(v.Text, "Add a short name") })
	})
}

func (p *project) deploy(t *testing.T) {
	client, hashes := p.certify(t)
	key := p.printed
	require.Len(t, p.programs, 1)
	assert.Equal(t, key, p.serve(t, p.programs[0]))

	status, token := get(t, client, strings.Replace(p.links[0], "/?", "/login?", 1))
	require.Equal(t, http.StatusOK, status)
	bot := p.botWith(t, token, key)
	bot.await(t, "ann has 1\n")
	bot.stop()

	t.Run("Chromium", func(t *testing.T) {
		b := p.browse(t, "--ignore-certificate-errors-spki-list="+strings.Join(hashes, ","), "--webtransport-developer-mode")
		b.await(b.join(p.links[0]), "its name, over WebTransport", func(v view) bool { return v.names(blue, "ann") && v.WebTransport })
	})
}

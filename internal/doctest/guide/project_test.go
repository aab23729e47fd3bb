package guide

import (
	"go/format"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

const module = "github.com/gamewire/gamewire"

var (
	endless = regexp.MustCompile(`^(go run|go tool gamewire relay|\./)`)
	forPage = regexp.MustCompile(`^(git|npm|npx) `)
)

// A project is the reader's folder.
type project struct {
	dir   string
	env   []string
	files map[string]string // as the guide has them
	ports *strings.Replacer // from the guide's to free ones

	// What the current step has left for its test.
	programs []string // commands that run until they are stopped
	links    []string
	expected []string // lines that the bot logs
	printed  string   // by the last command

	pageCommands []string // wait for a test that has Node
}

func newProject(t *testing.T) *project {
	toolchain.Run(t, "go", "-C", toolchain.Root(), "mod", "download")
	ports := freePorts(t, 4)
	return &project{
		dir: t.TempDir(),
		env: []string{"GOPROXY=off", "GONOPROXY=none", "GOSUMDB=off", "GOWORK=off", "GOFLAGS=-buildvcs=false -ldflags=-s",
			"npm_config_offline=true", "npm_config_update_notifier=false"},
		files: map[string]string{},
		ports: strings.NewReplacer(
			`":40000"`, `"127.0.0.1:`+ports[0]+`"`, "40000", ports[0], "40001", ports[1],
			`":8080"`, `"127.0.0.1:`+ports[2]+`"`, "8080", ports[2],
			`":443"`, `"127.0.0.1:`+ports[3]+`"`, "https://"+domain, "https://"+domain+":"+ports[3]),
	}
}

// freePorts returns ports that are free for both TCP and UDP.
func freePorts(t *testing.T, n int) (ports []string) {
	for len(ports) < n {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer tcp.Close()
		if udp, err := net.ListenPacket("udp", tcp.Addr().String()); err == nil {
			defer udp.Close()
			ports = append(ports, strconv.Itoa(tcp.Addr().(*net.TCPAddr).Port))
		}
	}
	return ports
}

// follow writes a step's files, and runs those of its commands that end by themselves.
func (p *project) follow(t *testing.T, s step) {
	p.programs = nil
	p.expected = nil
	p.links = nil
	for _, link := range s.links {
		p.links = append(p.links, p.ports.Replace(link))
	}
	for _, b := range s.blocks {
		lines := strings.Split(strings.TrimSpace(b.text), "\n")
		switch b.language {
		case "sh":
			for _, line := range lines {
				p.enter(t, p.ports.Replace(line))
			}
		case "text":
			p.expected = lines
		case "diff":
			p.save(t, b.path, patch(t, p.files[b.path], b.text))
		default:
			p.save(t, b.path, b.text)
		}
	}
}

func (p *project) save(t *testing.T, path, text string) {
	require.NotEmpty(t, path, "the guide names no file for:\n%s", text)
	p.files[path] = text
	if filepath.Ext(path) == ".go" {
		formatted, err := format.Source([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, string(formatted), text)
		text = p.ports.Replace(text)
	}
	write(t, text, p.dir, path)
}

func (p *project) enter(t *testing.T, line string) {
	switch words := strings.Fields(line); {
	case words[0] == "mkdir":
		require.NoError(t, os.Mkdir(filepath.Join(p.dir, words[1]), 0o777))
	case words[0] == "cd":
		p.dir = filepath.Join(p.dir, words[1])
	case endless.MatchString(line):
		p.programs = append(p.programs, line)
	case forPage.MatchString(line):
		p.pageCommands = append(p.pageCommands, line)
	case strings.HasPrefix(line, "go mod init"):
		p.run(t, words...)
		p.run(t, "go", "mod", "edit", "-replace", module+"="+toolchain.Root())
	default:
		p.printed = p.run(t, words...)
	}
}

func (p *project) command(t *testing.T, words ...string) *exec.Cmd {
	cmd := toolchain.Command(t, words[0], words[1:]...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Env, p.env...)
	return cmd
}

func (p *project) run(t *testing.T, words ...string) string {
	out, err := p.command(t, words...).CombinedOutput()
	require.NoError(t, err, "%s\n%s", words, out)
	return strings.TrimSpace(string(out))
}

// start runs the current step's program that has a word in its command, until t ends.
func (p *project) start(t *testing.T, word string) *process {
	i := slices.IndexFunc(p.programs, func(line string) bool { return strings.Contains(line, word) })
	require.NotEqual(t, -1, i, "none of %q has %q", p.programs, word)
	return p.startLine(t, p.programs[i])
}

// startLine runs a program without the go command, which would leave it running when killed.
func (p *project) startLine(t *testing.T, line string) *process {
	words := strings.Fields(line)
	switch {
	case words[0] != "go":
		words[0] = filepath.Join(p.dir, words[0])
	case words[1] == "tool":
		words = words[2:]
		words[0] = p.run(t, "go", "tool", "-n", words[0])
	default:
		words = words[2:]
		binary := filepath.Join(p.dir, "bin", words[0]+".exe")
		p.run(t, "go", "build", "-o", binary, words[0])
		words[0] = binary
	}
	return startProcess(t, p.command(t, words...))
}

func read(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func write(t *testing.T, text string, path ...string) {
	name := filepath.Join(path...)
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
}

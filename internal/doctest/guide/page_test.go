package guide

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gamewire/gamewire/internal/toolchain"
)

var (
	fence    = regexp.MustCompile("(?s)(.*?)\n\n```(\\w+)\n(.*?)```")
	fileName = regexp.MustCompile("`(\\w+/[\\w/]+\\.\\w+)`")
	autolink = regexp.MustCompile(`<(https?://[^>]+)>`)
)

// A step is a numbered section of the guide.
type step struct {
	title  string
	blocks []block
	links  []string // the addresses that the reader is told to open
}

type block struct {
	language, text string
	path           string // the last file that the paragraph before it names
}

func readSteps(t *testing.T) (steps []step) {
	for _, section := range strings.Split(read(t, toolchain.Root(), "docs", "guide.md"), "\n## ") {
		if section[0] < '1' || section[0] > '9' {
			require.NotContains(t, section, "```", "only the code of numbered steps is tested")
			continue
		}
		var s step
		s.title, _, _ = strings.Cut(section, "\n")
		for _, m := range fence.FindAllStringSubmatch(section, -1) {
			b := block{language: m[2], text: m[3]}
			paragraphs := strings.Split(m[1], "\n\n")
			for _, name := range fileName.FindAllStringSubmatch(paragraphs[len(paragraphs)-1], -1) {
				b.path = name[1]
			}
			s.blocks = append(s.blocks, b)
		}
		require.Len(t, s.blocks, strings.Count(section, "```")/2, s.title)
		for _, m := range autolink.FindAllStringSubmatch(section, -1) {
			s.links = append(s.links, m[1])
		}
		steps = append(steps, s)
	}
	return steps
}

// patch applies a diff, whose old lines must be in the file exactly once.
func patch(t *testing.T, file, diff string) string {
	before, after := "\n", "\n"
	for line := range strings.Lines(diff) {
		mark, text := line[0], line[1:]
		if line == "\n" { // an editor has trimmed its space
			mark, text = ' ', line
		}
		require.Contains(t, " +-", string(mark), diff)
		if mark != '+' {
			before += text
		}
		if mark != '-' {
			after += text
		}
	}
	require.Equal(t, 1, strings.Count(file, before), "places for this diff:\n%s", diff)
	return strings.Replace(file, before, after, 1)
}

// Play would not show a difference, since a client corrects itself.
func TestTheThreeStepsMoveAtOneSpeed(t *testing.T) {
	moves := regexp.MustCompile(`\+= ([\d.]+)f? \*`).FindAllStringSubmatch(read(t, toolchain.Root(), "docs", "guide.md"), -1)
	require.Len(t, moves, 6, "two axes in each of Go, TypeScript and C#")
	for _, move := range moves {
		assert.Equal(t, moves[0][1], move[1])
	}
}

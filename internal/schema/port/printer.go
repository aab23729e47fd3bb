package port

import (
	"fmt"
	"html"
	"strings"
	"unicode"

	"github.com/gamewire/gamewire/internal/schema/walk"
)

const (
	indent = "    "
	// lineWidth is the longest that a line should be, not counting its indent.
	lineWidth = 108
)

// A Printer collects lines of source, and indents blocks.
type Printer struct {
	OwnLineBraces bool // as C# has them

	lines []string
}

// Line adds one line.
func (p *Printer) Line(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

// Add adds a line as it is, unless it is empty.
func (p *Printer) Add(line string) {
	if line != "" {
		p.lines = append(p.lines, line)
	}
}

// Do adds a statement and its semicolon, unless it is empty.
func (p *Printer) Do(statement string) {
	if statement != "" {
		p.Add(statement + ";")
	}
}

// Gap parts what follows from what precedes it in the same block.
func (p *Printer) Gap() {
	if n := len(p.lines); n > 0 && p.lines[n-1] != "" {
		p.lines = append(p.lines, "")
	}
}

// Documented adds a declaration. If it has a comment, which comment prints, gaps set the two apart.
func (p *Printer) Documented(doc string, comment func(string), declaration string) {
	lines := p.capture(func() { comment(doc) })
	if len(lines) == 0 {
		p.Add(declaration)
		return
	}
	p.Gap()
	p.lines = append(append(p.lines, lines...), declaration, "")
}

// Block adds a header, and what body prints between braces.
func (p *Printer) Block(header string, body func()) { p.braced(header, p.capture(body)) }

// List adds a line that ends in an open parenthesis, and arguments a line each.
// Any calls follow the closing parenthesis.
func (p *Printer) List(open string, args []string, calls ...string) {
	end := ")" + strings.Join(calls, "") + ";"
	if len(args) == 0 {
		p.Add(strings.TrimSuffix(open, ",") + end)
		return
	}
	p.Add(open)
	p.indented(strings.Split(strings.Join(args, ",\n")+end, "\n"))
}

// Bytes returns the source.
func (p *Printer) Bytes() (source []byte) {
	for _, line := range p.lines {
		text, space := strings.TrimLeft(line, " "), " "
		if len(text) > lineWidth {
			space = "\n" + line[:len(line)-len(text)] + indent + indent
		}
		source = append(append(source, strings.ReplaceAll(line, walk.SoftBreak, space)...), '\n')
	}
	return source
}

func (p *Printer) capture(body func()) (lines []string) {
	outer := p.lines
	p.lines = nil
	body()
	lines, p.lines = p.lines, outer
	if n := len(lines); n > 0 && lines[n-1] == "" {
		lines = lines[:n-1]
	}
	return lines
}

func (p *Printer) indented(lines []string) {
	for _, line := range lines {
		if line != "" {
			line = indent + line
		}
		p.lines = append(p.lines, line)
	}
}

func (p *Printer) braced(header string, body []string) {
	if p.OwnLineBraces {
		p.lines = append(p.lines, header, "{")
	} else {
		p.Add(header + " {")
	}
	p.indented(body)
	p.Add("}")
}

// short reports whether a body can follow its header on one line, without braces.
func short(header string, body []string) bool {
	return len(body) == 1 && len(header)+len(body[0]) < lineWidth &&
		!strings.HasPrefix(body[0], "if (") && !strings.HasPrefix(body[0], "for (")
}

// control adds a loop.
func (p *Printer) control(header string, body func()) {
	if lines := p.capture(body); short(header, lines) {
		p.Add(header + " " + lines[0])
	} else {
		p.braced(header, lines)
	}
}

// If adds a choice of the first branch whose condition holds.
func (p *Printer) If(branches ...walk.Branch) {
	headers, bodies, allShort := make([]string, len(branches)), make([][]string, len(branches)), true
	for i, b := range branches {
		if headers[i] = "else"; i == 0 {
			headers[i] = "if (" + b.Condition + ")"
		} else if b.Condition != "" {
			headers[i] = "else if (" + b.Condition + ")"
		}
		bodies[i] = p.capture(b.Body)
		allShort = allShort && short(headers[i], bodies[i])
	}
	for i, header := range headers {
		switch {
		case allShort:
			p.Add(header + " " + bodies[i][0])
		case i > 0 && !p.OwnLineBraces:
			p.lines = p.lines[:len(p.lines)-1]
			p.braced("} "+header, bodies[i])
		default:
			p.braced(header, bodies[i])
		}
	}
}

// DocLines splits a user's comment at all that either language takes for the
// end of a line. Other invisible characters become spaces, and escape spells
// the rest.
func DocLines(doc string, escape func(rune) string) (lines []string) {
	ends := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
	for line := range strings.Lines(strings.TrimSpace(ends.Replace(doc))) {
		var safe strings.Builder
		for _, c := range line {
			switch {
			case !unicode.IsGraphic(c):
				safe.WriteByte(' ')
			case c == '&' || c == '<' || c == '>':
				safe.WriteString(html.EscapeString(string(c)))
			default:
				safe.WriteString(escape(c))
			}
		}
		lines = append(lines, strings.TrimRight(safe.String(), " "))
	}
	return lines
}

package gofront

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// A mark is one //gamewire: directive, with the type that it stands above.
type mark struct {
	pos      schema.Pos
	verb     string
	options  []string
	typeName string
	spec     *ast.TypeSpec
}

func (m mark) isEnum() bool { return m.verb == "enum" || m.verb == "flags" }

const directivePrefix = "//gamewire:"

var (
	verbs       = map[string]bool{"message": true, "entity": true, "value": true, "input": true, "union": true, "enum": true, "flags": true}
	spacedOut   = regexp.MustCompile(`^// gamewire:(message|entity|value|input|union|enum|flags|member)(\s*$|\s+\w+=|\s+compress\b)|^// gamewire:union( [A-Z]\w*| since=\d+)+$`)
	directions  = map[string]schema.Direction{"both": schema.Both, "server": schema.ToServer, "client": schema.ToClient}
	errNoOption = errors.New("a message's options are channel=N, to=server, to=client, reply=NAME, id=N, since=N and compress")
)

// findMarks reads every directive in a file, so that none is silently without effect.
func (p *source) findMarks(file *ast.File) {
	owners := map[*ast.CommentGroup]*ast.TypeSpec{}
	constants := map[*ast.CommentGroup][]*ast.Ident{}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					owners[docOf(decl, spec.Doc)] = spec
				case *ast.ValueSpec:
					constants[docOf(decl, spec.Doc)] = spec.Names
					constants[spec.Comment] = spec.Names
				}
			}
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			pos := p.pos(comment.Pos())
			if spacedOut.MatchString(comment.Text) && (owners[group] != nil || constants[group] != nil && strings.Contains(comment.Text, ":member")) {
				p.mistakes.Add(pos, "a directive has no space after its slashes; write %s", directivePrefix)
			}
			text, ok := strings.CutPrefix(comment.Text, directivePrefix)
			if !ok {
				continue
			}
			text, _, _ = strings.Cut(text, "//")
			switch words := strings.Fields(text); {
			case len(words) > 0 && words[0] == "member":
				if constants[group] == nil {
					p.mistakes.Add(pos, "%smember must stand directly above a constant, or at the end of its line", directivePrefix)
				}
				for _, name := range constants[group] {
					p.members[name.Name] = &memberMark{pos: pos, options: words[1:]}
				}
			case len(words) == 0 || !verbs[words[0]]:
				p.mistakes.Add(pos, "unknown directive %q; use message, entity, value, input, union, enum, flags or member", comment.Text)
			case owners[group] == nil:
				p.mistakes.Add(pos, "%s%s must stand directly above one top-level type", directivePrefix, words[0])
			case (mark{verb: words[0]}).isEnum() && len(words) > 1:
				p.mistakes.Add(pos, "%s%s takes no options", directivePrefix, words[0])
				fallthrough
			default:
				p.marks = append(p.marks, mark{pos, words[0], words[1:], owners[group].Name.Name, owners[group]})
			}
		}
	}
}

// message reads the options of a message directive.
func (p *source) message(m mark) *schema.Message {
	message := new(schema.Message)
	seen := map[string]bool{}
	for _, option := range m.options {
		key, _, _ := strings.Cut(option, "=")
		err := p.setOption(message, option)
		if seen[key] {
			err = errors.New("it is given twice")
		}
		if seen[key] = true; err != nil {
			p.mistakes.Add(m.pos, "%s: %q: %v", m.typeName, option, err)
		}
	}
	return message
}

func (p *source) setOption(m *schema.Message, option string) (err error) {
	switch key, value, _ := strings.Cut(option, "="); {
	case option == "compress":
		m.Compress = true
	case key == "channel":
		if m.Channel, err = strconv.Atoi(value); err != nil {
			m.Channel = 0
			return errors.New("a channel is a number from 0 to 31")
		}
	case key == "id":
		id, err := parseUint(value, 32)
		if err != nil {
			return errors.New("an id is a number from 0 to 4294967295")
		}
		m.ID, m.FixedID = uint32(id), true
	case key == "since":
		m.Since, err = parseSince(value)
		return err
	case key == "to":
		var known bool
		if m.Direction, known = directions[value]; !known {
			return errors.New("a message goes to=server, to=client or to=both")
		}
	case key == "reply":
		obj, _ := p.pkg.Scope().Lookup(value).(*types.TypeName)
		if obj == nil || !isStruct(obj) || p.isTime(obj.Type()) {
			return fmt.Errorf("the package has no struct %s", value)
		}
		m.Reply = p.structOf(obj)
	default:
		return errNoOption
	}
	return nil
}

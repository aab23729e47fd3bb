package goback

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

func (g *generator) structure(s *schema.Struct) {
	g.owner = s.Name
	if g.opts.Structs {
		g.declaration(s)
	}
	if s.Go.Name != "" {
		g.standIn(s)
	} else if !s.Union {
		g.p("\n// The most that %s's Encode and EncodeDelta write.\nconst (", s.Name)
		g.p("%sMaxBytes = %d\n%[1]sMaxDeltaBytes = %[3]d\n)", s.Name, s.MaxBytes(), (s.MaxDeltaBits+7)/8)
	}
	if s.Message != nil {
		g.message(s)
	}
	g.codecs(s)
	g.deltas(s)
	other := "(other *" + g.receiver(s) + ")"
	g.method(s, "Equal", other+" bool", "reports whether m and other are the same once quantized.", g.equal)
	g.method(s, "CopyFrom", other, "copies the fields that are sent, sharing no memory that can change.", g.walk.CopyFrom)
	if s.Fills() {
		g.method(s, walk.FillMethod, "("+walk.FillVersion+" int)", "gives their defaults to the fields added after a version, or to all for 0.", g.walk.Fill)
	}
	g.roles(s)
	if s.InEntity {
		g.entity(s)
	}
}

func (g *generator) method(s *schema.Struct, name, signature, doc string, body func(*schema.Struct)) {
	g.locals = map[string]int{}
	if s.Union {
		g.p("\n// %s %s\nfunc %[1]s(m *%[3]s, %s {", g.unionFunc(s, name), doc, s.Name, signature[len("("):])
	} else {
		g.p("\n// %s %s\nfunc (m *%s) %[1]s%[4]s {", name, doc, g.receiver(s), signature)
	}
	body(s)
	g.p("}")
}

func (g *generator) declaration(s *schema.Struct) {
	g.p("\n// %s is a message.", s.Name)
	if s.Doc != "" {
		g.comment("\n" + s.Doc)
	}
	g.p("type %s struct {", s.Name)
	for _, f := range s.Fields {
		g.p("%s %s%s", f.Name, g.typeName(f.Type), boundsComment(f.Type))
	}
	g.p("}")
}

func boundsComment(t *schema.Type) string {
	var bounds []string
	for ; t != nil; t = t.Elem {
		switch t.Kind {
		case schema.List:
			bounds = append(bounds, fmt.Sprintf("up to %d items", t.Len))
		case schema.String, schema.Bytes:
			bounds = append(bounds, fmt.Sprintf("up to %d bytes", t.Len))
		}
	}
	if bounds == nil {
		return ""
	}
	return " // " + strings.Join(bounds, " of ")
}

func (g *generator) message(s *schema.Struct) {
	m, message := s.Message, g.use(messagePath)
	g.p("\nvar %s = &%s.Type{", g.typeVar(s), message)
	g.p("Name: %q,\nID: %d,\nChannel: %d,", s.Name, m.ID, m.Channel)
	g.p("Direction: %s.%s,", message, [...]string{"Both", "ToServer", "ToClient"}[m.Direction])
	g.p("MaxBytes: %sMaxBytes,", s.Name)
	if m.Reply != nil {
		g.p("Reply: %s,", g.typeVar(m.Reply))
	}
	if m.Since > 0 {
		g.p("Since: %d,", m.Since)
	}
	g.p("Layout: %#016x,\n}", m.Layout)
	g.method(s, "WireType", "() *"+message+".Type", "describes the message. It works on a nil pointer.", func(*schema.Struct) {
		g.p("return %s", g.typeVar(s))
	})
	if m.Reply != nil {
		g.method(s, "WireReply", "() *"+m.Reply.Name, "returns nil. Its type is that of the reply.", func(*schema.Struct) {
			g.p("return nil")
		})
	}
}

func (g *generator) writer() string { return "w *" + g.use(bitstreamPath) + ".Writer" }
func (g *generator) reader() string { return "r *" + g.use(bitstreamPath) + ".Reader" }

func (g *generator) codecs(s *schema.Struct) {
	g.joining = true
	defer func() { g.joining = false }()
	g.method(s, "Encode", "("+g.writer()+")", "writes m. A value that its field cannot carry is an error in w.", func(*schema.Struct) {
		if s.Compressed() {
			g.p("%s.WriteCompressed(w, %s, func(%s) {", g.wire(), g.bodyLimit("w", s), g.writer())
			defer g.p("})")
		}
		g.walk.Encode(s)
	})
	g.method(s, "Decode", "("+g.reader()+")", "overwrites m, reusing its memory. If r then has an error, m means nothing.", func(*schema.Struct) {
		if s.Compressed() {
			g.p("%s.ReadCompressed(r, %s, func(%s) {", g.wire(), g.bodyLimit("r", s), g.reader())
			defer g.p("})")
		}
		g.walk.Decode(s)
	})
}

func (g *generator) deltas(s *schema.Struct) {
	base := ", base *" + g.receiver(s) + ")"
	g.method(s, "EncodeDelta", "("+g.writer()+base, "writes how m differs from base.", g.walk.EncodeDelta)
	g.method(s, "DecodeDelta", "("+g.reader()+base, "reads what EncodeDelta wrote against an equal base, which may be m.", g.walk.DecodeDelta)
}

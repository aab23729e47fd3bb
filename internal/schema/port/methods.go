package port

import (
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// Methods prints all of the class's methods that depend on its fields.
func (c *Class) Methods() {
	writer, reader := c.params(c.lang.Runtime("BitWriter"), "w"), c.params(c.lang.Runtime("BitReader"), "r")
	baseline, other := c.params(c.name, "baseline"), c.params(c.name, "other")
	if c.st.Compressed() {
		c.compressed(writer, reader)
	} else {
		c.method("void", "Encode", writer, c.walk.Encode)
		c.method("void", "Decode", reader, c.walk.Decode)
	}
	c.method("void", "EncodeDelta", walk.Join(writer, baseline), c.walk.EncodeDelta)
	c.method("void", "DecodeDelta", walk.Join(reader, baseline), c.walk.DecodeDelta)
	c.method(c.syntax.Bool, "Equal", other, c.equal)
	c.method("void", "CopyFrom", other, c.walk.CopyFrom)
	if c.st.Fills() {
		c.define(c.syntax.Internal, "void", c.lang.Member(walk.FillMethod), c.params(c.syntax.Int, walk.FillVersion), func() { c.walk.Fill(c.st) })
	}
	c.method("void", "WireRound", "", c.walk.Round)
	between := c.params(c.name, "from", c.name, "to", c.syntax.Double, "t")
	if c.st.Entity {
		c.method("void", "WireBlend", between, c.walk.Blend)
	}
	if c.st.InEntity && !c.st.Union {
		c.entityMethod("void", "WireAdvance", between, c.walk.Advance)
	}
	if c.st.InEntity {
		c.codesMethod("GetCodes", c.walk.PutCodes)
		c.codesMethod("SetCodes", c.walk.TakeCodes)
	}
	for _, t := range c.compared {
		c.comparer(t)
	}
}

// params declares parameters, given the type and then the name of each.
func (c *Class) params(typesAndNames ...string) string {
	var params []any
	for pair := range slices.Chunk(typesAndNames, 2) {
		params = append(params, fmt.Sprintf(c.syntax.Param, pair[0], pair[1]))
	}
	return walk.Join(params...)
}

// method prints a method that implements an interface's.
func (c *Class) method(result, name, params string, body func(*schema.Struct)) {
	c.Gap()
	c.Add(c.syntax.Inherit)
	c.Block("public "+fmt.Sprintf(c.syntax.Method, result, c.lang.Member(name), params), func() { body(c.st) })
}

// entityMethod prints a method of an entity. In a struct that is only inside one, it implements no interface.
func (c *Class) entityMethod(result, name, params string, body func(*schema.Struct)) {
	if c.st.Entity {
		c.method(result, name, params, body)
	} else {
		c.define(c.syntax.Internal, result, c.lang.Member(name), params, func() { body(c.st) })
	}
}

// define prints a method that is only for generated code.
func (c *Class) define(modifiers, result, name, params string, body func()) {
	c.Gap()
	c.Block(modifiers+fmt.Sprintf(c.syntax.Method, result, name, params), body)
}

func (c *Class) compressed(writer, reader string) {
	c.method("void", "Encode", writer, func(*schema.Struct) {
		c.Do(c.local(c.lang.Runtime("BitWriter"), "body", c.static("Compression", "Begin", "w")))
		c.Do(c.syntax.This + c.encodeFields + "(body)")
		c.Do(c.static("Compression", "Write", "w", "body", c.bodyLimit("w")))
	})
	c.method("void", "Decode", reader, func(*schema.Struct) {
		c.Do(c.local(c.lang.Runtime("BitReader"), "body", c.static("Compression", "Open", "r", c.bodyLimit("r"))))
		c.Do(c.syntax.This + c.decodeFields + "(body)")
		c.Do(c.static("Compression", "Close", "r", "body"))
	})
	c.define("private ", "void", c.encodeFields, writer, func() { c.walk.Encode(c.st) })
	c.define("private ", "void", c.decodeFields, reader, func() { c.walk.Decode(c.st) })
}

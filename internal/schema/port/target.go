package port

import (
	"fmt"
	"strconv"

	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/walk"
)

// A target is a Class as a [walk.Target]. Its Printer has Do and If.
type target struct{ *Class }

func (c target) Let(name, value string) { c.Do(c.local(c.syntax.Int, name, value)) }

func (c *Class) local(class, name, value string) string {
	return fmt.Sprintf(c.syntax.Local, class, name) + " = " + value
}

func (c target) For(t *schema.Type, x walk.Place, i string, body func()) {
	end := c.Count(x)
	if t.Kind == schema.Array {
		end = strconv.Itoa(t.Len)
	}
	c.control(fmt.Sprintf("for (%s; %s < %s; %[2]s++)", c.local(c.syntax.Int, i, "0"), i, end), body)
}

func (c target) Whole(value walk.Value) walk.Place {
	switch value {
	case walk.Own:
		value = "this"
	case walk.Base: // a keyword of C#
		value = "baseline"
	}
	return walk.Place{Get: string(value)}
}

func (c target) member(value walk.Value, name string) walk.Place {
	if value == walk.Own {
		return walk.Variable(c.syntax.This + name)
	}
	return walk.Variable(c.Whole(value).Get + "." + name)
}

func (c target) FieldOf(value walk.Value, f *schema.Field) walk.Place {
	return c.member(value, c.names[f])
}

func (c target) Default(f *schema.Field) walk.Place { return walk.Place{Get: c.defaults[f]} }

func (c target) Item(t *schema.Type, x walk.Place, i string) walk.Place {
	switch t.Kind {
	case schema.Array:
		return walk.Variable(x.Get + "[" + i + "]")
	case schema.Map:
		return c.lang.ValueAt(t, x.Get, i)
	}
	return c.lang.Item(x.Get, i)
}

func (c target) Count(list walk.Place) string { return list.Get + "." + c.syntax.Count }

func (c target) Resize(list walk.Place, count string) string {
	return c.call(list.Get, "Resize", count)
}

func (c target) Option(t *schema.Type, x walk.Place) walk.Option { return c.lang.Option(t, x) }

func (c target) Assign(t *schema.Type, x, from walk.Place) string {
	if t.Kind == schema.Bytes {
		return c.static("Wire", "Copy", x, from)
	}
	return c.lang.Assign(t, x, from.Get)
}

func (c target) Invoke(on, method string, args ...any) string { return c.call(on, method, args...) }

func (c target) Call(_ *schema.Type, x walk.Place, method string, args ...any) string {
	return c.call(x.Get, method, args...)
}

func (c target) WriteIf(condition string) string { return c.call("w", "WriteIf", condition) }

func (c target) CheckLength(t *schema.Type, x walk.Place) string {
	if t == c.walk.Field.Type { // a field's own array cannot be replaced
		return ""
	}
	return c.call("w", "CheckLength", c.length(x), t.Len)
}

func (c *Class) length(array walk.Place) string { return array.Get + "." + c.lang.Member("Length") }

package crosstest

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/internal/schema/everytype"
	"github.com/gamewire/gamewire/internal/schema/gofront"
	"github.com/gamewire/gamewire/internal/schema/xmlfront"
	"github.com/gamewire/gamewire/internal/toolchain"
)

// The schemas that the drivers are built with. Each goes in the namespace, or package, of its own name.
var (
	everyType = sync.OnceValue(func() *schema.Schema { return loaded("everytype") })
	schemas   = sync.OnceValue(func() []*schema.Schema {
		const xml = `<FireVolley shooter-s="int" barrel-b="long" origin-o="Vec3fProxy" aims-a="Vec3fProxy array" speed-v="float"/>`
		volley := must(xmlfront.Parse(xmlfront.Options{Package: "volley"}, xmlfront.Source{Name: "volley.xml", Data: []byte(xml)}))
		return []*schema.Schema{everyType(), loaded("idiomatic"), loaded("evolving/third"), volley,
			finished("nesting", everyNesting), finished("hiding", typesThatHide),
			finished("clashing", fieldsThatClash), finished("digits", everyDigit), finished("bare", func(*schema.Schema) {})}
	})
)

func loaded(dir string) *schema.Schema {
	return must(gofront.Load(filepath.Join(toolchain.Root(), "internal", "schema", dir)))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func finished(name string, build func(*schema.Schema)) *schema.Schema {
	s := &schema.Schema{Package: name}
	build(s)
	var mistakes schema.Mistakes
	s.Finish(&mistakes)
	return must(s, mistakes.Err())
}

func descriptions(s *script) {
	for _, sc := range schemas() {
		s.ask("", "use", fmt.Sprintf("%s.%s%sSchema", sc.Package, strings.ToUpper(sc.Package[:1]), sc.Package[1:]))
		want := []any{fmt.Sprintf("arena#%016x", sc.Fingerprint)}
		for _, st := range sc.Messages() {
			want = append(want, st.Name)
			s.ask(st.Name, "find", uint64(st.Message.ID))
		}
		s.ask("", "find", 999)
		s.ask(words(want...), "schema", "arena")
	}
	s.ask(words(describeFields([]any{"Avatar"}, use[everytype.Avatar](s).value.Fields())...), "entity")
	s.ask(words(describeFields([]any{"Hero"}, use[everytype.Hero](s).value.Fields())...), "entity")
}

func layoutsAndSizes(s *script) {
	for _, st := range everyType().Messages() {
		t, reply := everytype.New(st.Name).(message.Message).WireType(), "none"
		if t.Reply != nil {
			reply = t.Reply.Name
		}
		s.ask("", "use", "everytype."+st.Name)
		s.ask(words(t.Name, uint64(t.ID), t.Channel, int(t.Direction), t.MaxBytes, reply, t.Layout), "message")
	}
	use[everytype.Everything](s)
	s.ask(words(everytype.EverythingMaxBytes, everytype.EverythingMaxDeltaBytes), "sizes")
}

func describeFields(all []any, fields []replicate.Field) []any {
	for _, f := range fields {
		all = append(all, f.Name, f.Bits, f.Float, f.Default, f.Private, f.Life, "="+f.Meaning)
		if f.List != nil {
			all = describeFields(append(all, f.List.Max, len(f.List.Fields)), f.List.Fields)
		}
	}
	return all
}

func defaultTextSurvives(s *script) {
	s.ask("", "use", "clashing.Asking")
	s.judge(func(got string) error {
		if !strings.Contains(got, word([]byte(breakout))+" ") {
			return fmt.Errorf("the default is not in %s", got)
		}
		return nil
	}, "new")
}

func theXMLExample(s *script) {
	one, two := float32(1), float32(2)
	value := words(-2, 3, one, two, one, 1, two, one, two, one)
	data := must(hex.DecodeString("feffffff" + "0300000000000000" + "0000803f000000400000803f" + "01" + "000000400000803f00000040" + "0000803f"))
	s.ask("", "use", "volley.FireVolley")
	s.ask(word(false), "value", value)
	s.ask(word(data), "encode")
	s.ask(words(8*len(data), value), "decode", data)
}

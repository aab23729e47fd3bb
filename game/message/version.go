package message

import "github.com/gamewire/gamewire/reliable"

// WithOlder is called by generated code, for a schema that marks additions with
// since=N. It gives the fingerprint of each version before the newest, from 1.
func (s *Schema) WithOlder(fingerprints ...uint64) *Schema {
	s.version = len(fingerprints) + 1
	for i, fingerprint := range fingerprints {
		var known []*Type
		for _, t := range s.byID {
			if t.Since <= i+1 {
				known = append(known, t)
			}
		}
		view := MustSchema(fingerprint, known...)
		view.version = i + 1
		s.older = append(s.older, view)
	}
	return s
}

// Version returns the highest N that the schema marks with since=N, or 1.
func (s *Schema) Version() int { return s.version }

// views returns the schema as each of its versions has it, from 1.
func (s *Schema) views() []*Schema {
	return append(s.older[:len(s.older):len(s.older)], s)
}

// Protocols returns the [Schema.Protocol] of each version, from 1 to the newest.
// As reliable.Config.AlsoAccept it lets in the clients of all of them, and
// Protocols(game)[n-1:] those of version n and later.
func (s *Schema) Protocols(game string) []string {
	var protocols []string
	for _, view := range s.views() {
		protocols = append(protocols, view.Protocol(game))
	}
	return protocols
}

// VersionOf returns the version that a connection's protocol names, or the
// newest if it has no fingerprint. If it has that of another schema, ok is false.
func (s *Schema) VersionOf(protocol string) (version int, ok bool) {
	suffix := protocolSuffix(protocol)
	if suffix == "" || suffix == s.suffix {
		return s.version, true
	}
	for _, view := range s.older {
		if suffix == view.suffix {
			return view.version, true
		}
	}
	return 0, false
}

// Version returns the version of the schema that a connection speaks, or zero if
// the router lacks its schema. Give it to a bitstream's SetVersion to encode or
// decode an input or another value. It is safe from any goroutine.
func (r *Router) Version(c *reliable.Conn) int {
	if s := r.schemaOf(c); s != nil {
		return s.version
	}
	return 0
}

package bitstream

// A stream can carry the version of the schema that both sides know. Generated
// codecs ask Knows, and leave out what is marked with a later since=N. The
// version itself is not written.

// SetVersion says which version of the schema the reader of w's bits has.
// Zero means the newest, and Reset returns to that.
func (w *Writer) SetVersion(version int) { w.version = version }

// Version returns what SetVersion was given since the last Reset, or zero.
func (w *Writer) Version() int { return w.version }

// Knows reports whether w's version has what was added in version since.
func (w *Writer) Knows(since int) bool { return w.version == 0 || w.version >= since }

// SetVersion says which version of the schema the writer of r's bits had.
// Zero means the newest, and Reset returns to that.
func (r *Reader) SetVersion(version int) { r.version = version }

// Version returns what SetVersion was given since the last Reset, or zero.
func (r *Reader) Version() int { return r.version }

// Knows reports whether r's version has what was added in version since.
func (r *Reader) Knows(since int) bool { return r.version == 0 || r.version >= since }

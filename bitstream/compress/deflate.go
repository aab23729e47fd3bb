package compress

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// NewDeflate returns a Codec that uses raw deflate (RFC 1951), which the
// standard libraries of C# and Java can read.
func NewDeflate() *Codec {
	// At best two bits stand for a match of 258 bytes.
	return &Codec{method: new(deflateMethod), name: "deflate", tag: tagDeflate, maxRatio: 4 * 258}
}

type deflateMethod struct {
	deflaters, inflaters sync.Pool
}

type deflater struct {
	stream *flate.Writer
	out    []byte
}

func (d *deflater) Write(p []byte) (int, error) {
	d.out = append(d.out, p...)
	return len(p), nil
}

func (m *deflateMethod) pack(dst, src []byte) ([]byte, error) {
	d, ok := m.deflaters.Get().(*deflater)
	if !ok {
		stream, err := flate.NewWriter(nil, flate.DefaultCompression)
		if err != nil {
			return dst, err
		}
		d = &deflater{stream: stream}
	}
	defer m.deflaters.Put(d)

	d.out = dst
	d.stream.Reset(d)
	_, err := d.stream.Write(src)
	err = errors.Join(err, d.stream.Close())
	dst, d.out = d.out, nil
	return dst, err
}

type inflater struct {
	stream io.Reader
	in     bytes.Reader
	probe  [1]byte
}

func (m *deflateMethod) unpack(dst, src []byte) error {
	f, ok := m.inflaters.Get().(*inflater)
	if !ok {
		f = new(inflater)
		f.stream = flate.NewReader(&f.in)
	}
	f.in.Reset(src)
	err := f.fill(dst)
	f.in.Reset(nil)
	m.inflaters.Put(f)
	return err
}

func (f *inflater) fill(dst []byte) error {
	if err := f.stream.(flate.Resetter).Reset(&f.in, nil); err != nil {
		return err
	}
	if _, err := io.ReadFull(f.stream, dst); errors.Is(err, io.EOF) {
		return errWrongSize
	} else if err != nil {
		return err
	}
	switch n, err := io.ReadFull(f.stream, f.probe[:]); {
	case n > 0:
		return errWrongSize
	case !errors.Is(err, io.EOF):
		return err
	case f.in.Len() > 0:
		return errors.New("bytes follow the end of its stream")
	}
	return nil
}

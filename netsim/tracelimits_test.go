package netsim

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These limits are tested below ReadTrace, which would take seconds to reach them.

func TestASmallGzipCannotUnpackWithoutBound(t *testing.T) {
	var mebibyte bytes.Buffer
	w := gzip.NewWriter(&mebibyte)
	_, err := w.Write(make([]byte, 1<<20))
	require.NoError(t, errors.Join(err, w.Close()))

	text, err := traceText(bytes.NewReader(bytes.Repeat(mebibyte.Bytes(), 100)))
	require.NoError(t, err)
	n, err := io.Copy(io.Discard, text)
	assert.ErrorContains(t, err, "more than 64 MiB")
	assert.Less(t, n, int64(65<<20))
}

func TestATraceHoldsEightMillionTimes(t *testing.T) {
	trace := Trace{times: make([]uint32, 7_999_999, 8_000_000)}
	require.NoError(t, trace.addLine([]byte("1")))
	assert.ErrorContains(t, trace.addLine([]byte("1")), "more than 8,000,000 times")
}

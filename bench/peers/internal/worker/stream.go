package worker

import (
	"io"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/transport"
)

// Round is how long a contender is measured at a turn.
const Round = time.Second

const (
	chunkSize = 64 << 10

	// echoGap lets the server fall asleep between echoes.
	echoGap = 4 * time.Millisecond
)

// Upload writes chunks until enough, told the bytes so far, reports true.
// The last chunk is marked, for Download.
func Upload(w io.Writer, enough func(bytes int64) bool) error {
	chunk := make([]byte, chunkSize)
	for bytes := int64(chunkSize); chunk[0] == 0; bytes += chunkSize {
		if enough(bytes) {
			chunk[0] = 1
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

// Download reads what one Upload wrote, and returns its size.
func Download(r io.Reader) (bytes int64, err error) {
	for chunk := make([]byte, chunkSize); chunk[0] == 0 && err == nil; {
		var n int
		n, err = io.ReadFull(r, chunk)
		bytes += int64(n)
	}
	return bytes, err
}

// A streamServer answers each request with its echo, or with a round of bulk data.
type streamServer struct{ listener transport.Listener }

func newStreamServer(stream transport.Stream, spec Spec) (streamServer, error) {
	listener, err := stream.ListenStream()
	if err != nil {
		return streamServer{}, err
	}
	go func() { // a failure leaves the client waiting, which the parent reports
		conn, err := listener.Accept()
		for request := make([]byte, transport.InputSize); err == nil; {
			if _, err = io.ReadFull(conn, request); err != nil {
				return
			}
			if began := time.Now(); spec.Bulk {
				err = Upload(conn, func(int64) bool { return time.Since(began) >= Round })
			} else {
				_, err = conn.Write(request)
			}
		}
	}()
	return streamServer{listener}, nil
}

func (s streamServer) do(Op) (Sample, error) { return Sample{Target: s.listener.Target}, nil }

type streamClient struct {
	spec   Spec
	stream transport.Stream
	conn   io.ReadWriter
}

func (c *streamClient) do(op Op) (sample Sample, err error) {
	switch op {
	case Connect:
		c.conn, err = c.stream.DialStream(c.spec.Target)
	case Start:
		return c.round()
	}
	return sample, err
}

func (c *streamClient) round() (sample Sample, err error) {
	request := make([]byte, transport.InputSize)
	for end := time.Now().Add(Round); err == nil && time.Now().Before(end); time.Sleep(echoGap) {
		began := time.Now()
		if _, err = c.conn.Write(request); err != nil {
			break
		}
		if c.spec.Bulk {
			sample.Received, err = Download(c.conn)
		} else {
			_, err = io.ReadFull(c.conn, request)
		}
		sample.Timings = append(sample.Timings, time.Since(began))
	}
	return sample, err
}

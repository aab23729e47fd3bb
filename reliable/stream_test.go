package reliable_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/nettest"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

// A streamPair is the two ends of a stream, and what they run on.
type streamPair struct {
	dialled, accepted net.Conn
	listener          net.Listener
	cli, srv          *reliable.Endpoint
}

func (p *streamPair) stop() { _, _ = p.cli.Close(), p.srv.Close() }

func newStreamPair(srvSock, cliSock net.PacketConn, cfg reliable.Config) (p *streamPair, err error) {
	p = new(streamPair)
	var srvErr, cliErr error
	p.srv, srvErr = reliable.NewServer(srvSock, cfg)
	p.cli, cliErr = reliable.NewClient(cliSock, reliable.Config{})
	if err := errors.Join(srvErr, cliErr); err != nil {
		return nil, err
	}
	if p.listener, err = reliable.NewListener(p.srv, 0); err != nil {
		return nil, err
	}
	conn, err := p.cli.Dial(context.Background(), p.listener.Addr().String(), reliable.ConnectOptions{ServerKey: p.srv.PublicKey()})
	if err != nil {
		return nil, err
	}
	if p.dialled, err = reliable.NewStream(conn, 0); err != nil {
		return nil, err
	}
	p.accepted, err = p.listener.Accept()
	return p, err
}

func TestAStreamIsANetConn(t *testing.T) {
	nettest.TestConn(t, func() (c1, c2 net.Conn, stop func(), err error) {
		a, errA := net.ListenPacket("udp", "127.0.0.1:0")
		b, errB := net.ListenPacket("udp", "127.0.0.1:0")
		if err := errors.Join(errA, errB); err != nil {
			return nil, nil, nil, err
		}
		p, err := newStreamPair(a, b, reliable.Config{})
		if err != nil {
			return nil, nil, nil, err
		}
		return p.dialled, p.accepted, p.stop, nil
	})
}

// simulatedStreams must be called inside a synctest bubble.
func simulatedStreams(t *testing.T, cfg reliable.Config, link netsim.Link) *streamPair {
	w := &world{Network: netsim.NewRealTime(1), t: t}
	srvSock, cliSock := w.socket(), w.socket()
	require.NoError(t, cliSock.SetLinks(link, link))
	p, err := newStreamPair(srvSock, cliSock, cfg)
	require.NoError(t, err)
	t.Cleanup(p.stop)
	return p
}

func TestAStreamKeepsToThePeersLimitsAndEndsInEOF(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		narrow := reliable.Config{Channels: []reliable.Channel{{Mode: reliable.ReliableOrdered, MaxMessage: 3000, Window: 20_000}}}
		p := simulatedStreams(t, narrow, netsim.Link{Delay: 10 * ms, Loss: 0.1})
		sent := numbered(7, 5<<20) // more than the send queue holds
		go func() {
			n, err := p.dialled.Write(sent)
			assert.NoError(t, errors.Join(err, p.dialled.Close()))
			assert.Equal(t, len(sent), n)
		}()
		got, err := io.ReadAll(p.accepted)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(sent, got))
		_, err = p.accepted.Write([]byte("late"))
		assert.ErrorIs(t, err, reliable.ErrClosed)
	})
}

func TestAStreamThatIsCutShortDoesNotEndInEOF(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := simulatedStreams(t, reliable.Config{}, netsim.Link{Delay: 10 * ms})
		_, err := p.dialled.Write(make([]byte, 1<<20))
		require.NoError(t, errors.Join(err, p.dialled.Close(), p.cli.Close()))
		got, err := io.ReadAll(p.accepted)
		assert.Less(t, len(got), 1<<20)
		assert.ErrorIs(t, err, reliable.ErrShutdown)
	})
}

func TestAClosedStreamWaitsForAReaderThatPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := simulatedStreams(t, reliable.Config{}, netsim.Link{Delay: 10 * ms})
		_, err := p.dialled.Write(make([]byte, 3<<20)) // more than the reader's window
		require.NoError(t, errors.Join(err, p.dialled.Close()))
		time.Sleep(time.Minute)
		n, err := io.Copy(io.Discard, p.accepted)
		require.NoError(t, err)
		assert.EqualValues(t, 3<<20, n)
	})
}

func TestAClientThatOnlyUsesStreamsKeepsNoOldConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := simulatedStreams(t, reliable.Config{}, netsim.Link{Delay: 10 * ms})
		ended := func() weak.Pointer[reliable.Conn] {
			conn, err := p.cli.Dial(t.Context(), p.listener.Addr().String(), reliable.ConnectOptions{ServerKey: p.srv.PublicKey()})
			require.NoError(t, err)
			stream, err := reliable.NewStream(conn, 0)
			require.NoError(t, err)
			require.NoError(t, stream.Close())
			return weak.Make(conn)
		}()
		time.Sleep(time.Minute)
		runtime.GC()
		assert.Nil(t, ended.Value())
	})
}

func TestClosingAListenerLeavesItsStreamsOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := simulatedStreams(t, reliable.Config{}, netsim.Link{Delay: 10 * ms})
		go func() {
			_, err := p.listener.Accept()
			assert.ErrorIs(t, err, net.ErrClosed)
		}()
		synctest.Wait()
		require.NoError(t, p.listener.Close())

		_, err := p.cli.Dial(t.Context(), p.listener.Addr().String(), reliable.ConnectOptions{ServerKey: p.srv.PublicKey()})
		require.ErrorIs(t, err, reliable.ErrDraining)
		_, err = p.accepted.Write([]byte("still here"))
		require.NoError(t, errors.Join(err, p.accepted.Close()))
		got, err := io.ReadAll(p.dialled)
		require.NoError(t, err)
		assert.Equal(t, "still here", string(got))
	})
}

func TestAStreamNeedsAnOrderedChannelAndARealClock(t *testing.T) {
	_, err := reliable.NewStream(newPair(t, 1, reliable.Config{}, netsim.Link{}).up, 0)
	require.ErrorIs(t, err, reliable.ErrVirtual)
	synctest.Test(t, func(t *testing.T) {
		p := simulatedStreams(t, reliable.Config{}, netsim.Link{})
		for _, channel := range []int{-1, 1, 2} {
			_, err := reliable.NewListener(p.srv, channel)
			assert.ErrorIs(t, err, reliable.ErrChannel)
		}
	})
}

func TestAStreamThatIsAbortedIsNoCleanEOF(t *testing.T) {
	for _, size := range []int{0, 100, 3 << 20} {
		for _, closeFirst := range []bool{false, true} {
			if closeFirst && size <= 100 {
				continue // the close runs its course
			}
			synctest.Test(t, func(t *testing.T) {
				p := simulatedStreams(t, reliable.Config{}, netsim.Link{Delay: 10 * ms})
				_, err := p.dialled.Write(make([]byte, size))
				require.NoError(t, err)
				if closeFirst {
					require.NoError(t, p.dialled.Close())
				}
				time.Sleep(200 * ms)
				for c := range p.cli.Conns() {
					c.Abort(0, "")
				}
				_, err = io.ReadAll(p.accepted)
				assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
				assert.ErrorAs(t, err, new(*reliable.CloseError))
			})
		}
	}
}

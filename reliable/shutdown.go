package reliable

import (
	"context"
	"fmt"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Drain makes a server refuse newcomers with ErrDraining, for good. Its
// connections carry on.
func (e *Endpoint) Drain() {
	if e.acceptor != nil {
		e.acceptor.draining.Store(true)
	}
}

// Shutdown drains the endpoint, closes every connection once its reliable
// messages have arrived, and then closes the endpoint. Peers see ErrShutdown,
// unless the game had already given them a reason. If ctx ends first, Shutdown
// closes the endpoint at once and returns ctx's error.
func (e *Endpoint) Shutdown(ctx context.Context) error {
	if e.virtual() {
		return ErrVirtual
	}
	e.Drain()
	for ctx.Err() == nil {
		var open *Conn
		e.eachConn(func(c *Conn, p *pump) {
			if c.session.Close(p.now, wire.Farewell{Cause: wire.CauseShutdown}); c.session.End() == nil {
				open = c
			}
		})
		if open == nil {
			return e.Close()
		}
		for _, c := range e.conns.snapshot() {
			c.await(ctx.Done(), func() bool { return !c.session.Closing() })
		}
	}
	_ = e.Close() // the deadline is the news
	return ctx.Err()
}

// Close sends what it can without waiting, tells each peer once, and closes the
// socket. Peers see ErrShutdown. To be sure that reliable messages arrive, and
// then a reason given to Conn.Close, wait for Closed or use Shutdown.
// Polling afterwards still yields each connection's last events.
func (e *Endpoint) Close() error {
	e.shut(ErrEndpointClosed)
	e.driver.wait()
	return e.closeErr
}

// Done returns a channel that is closed once the endpoint is, whether by Close
// or because its socket failed for good.
func (e *Endpoint) Done() <-chan struct{} { return e.done }

// Err returns nil until Done is closed, and then an error that wraps
// ErrEndpointClosed, and the socket's failure if that was the cause.
func (e *Endpoint) Err() error {
	select {
	case <-e.done:
		return e.err
	default:
		return nil
	}
}

// socketFailed closes the endpoint because its socket will not read.
func (e *Endpoint) socketFailed(cause error) {
	e.shut(fmt.Errorf("%w; reading failed: %w", ErrEndpointClosed, cause))
}

func (e *Endpoint) shut(err error) {
	e.closing.Do(func() {
		if err != ErrEndpointClosed { //nolint:errorlint // anything more than the bare sentinel is news
			e.config.Logger.Error("reliable: the socket failed", "err", err)
		}
		e.conns.close()
		e.eachConn(func(c *Conn, p *pump) { c.session.Flush(p.now) })
		e.eachConn(func(c *Conn, p *pump) { c.session.Evict(p.now, wire.Farewell{Cause: wire.CauseShutdown}, err) })
		e.eachConn(func(c *Conn, p *pump) { c.session.Fail(p.now, err) })
		e.err, e.closeErr = err, e.driver.stop()
		close(e.done)
	})
}

package driver

import (
	"context"
	"fmt"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Shutdown closes every connection once its reliable messages have arrived, and
// then the endpoint. If ctx ends first, it closes the endpoint at once.
func (e *Endpoint) Shutdown(ctx context.Context) error {
	e.refuseAll()
	for ctx.Err() == nil {
		allEnded := true
		e.actOnAll(func(now mono.Time, s *session.Session) {
			s.Close(now, wire.Farewell{Cause: wire.CauseShutdown})
			allEnded = allEnded && s.End() != nil
		})
		if allEnded {
			return e.Close()
		}
		for _, c := range e.routes.All() {
			c.Await(ctx.Done(), func(s *session.Session) bool { return !s.Closing() })
		}
	}
	_ = e.Close() // the deadline is the news
	return ctx.Err()
}

// Close sends what it can without waiting, tells each peer once, and closes the carriers.
func (e *Endpoint) Close() error {
	e.closing.Do(func() { e.shut(ErrEndpointClosed) })
	e.loop.wait()
	e.streams.Wait()
	return e.closeErr
}

// fail closes the endpoint because its first carrier will not read.
func (e *Endpoint) fail(cause error) {
	e.closing.Do(func() {
		err := fmt.Errorf("%w; reading failed: %w", ErrEndpointClosed, cause)
		e.config.Logger.Error("reliable: the socket failed", "err", err)
		e.shut(err)
	})
}

func (e *Endpoint) shut(err error) {
	e.routes.Close()
	e.actOnAll(func(now mono.Time, s *session.Session) { s.Flush(now) })
	e.actOnAll(func(now mono.Time, s *session.Session) { s.Evict(now, wire.Farewell{Cause: wire.CauseShutdown}, err) })
	e.actOnAll(func(now mono.Time, s *session.Session) { s.Fail(now, err) })
	e.err = err
	e.closeErr = e.carriers.close()
	e.refuseAll() // the handshakes that wait for Admit never reach it
	close(e.done)
}

// Done returns a channel that is closed once the endpoint is.
func (e *Endpoint) Done() <-chan struct{} { return e.done }

// Err returns nil until Done is closed, and then why it is.
func (e *Endpoint) Err() error {
	select {
	case <-e.done:
		return e.err
	default:
		return nil
	}
}

package driver

import (
	"errors"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// warnEvery spaces the warnings that peers can cause, so that they cannot flood the log.
const warnEvery = 10 * time.Second

// logEnd logs the end of a connection: at debug level, unless it is the first violation in a while.
func (e *Endpoint) logEnd(now mono.Time, peer wire.Path, end *session.End) {
	if errors.Is(end.Err, session.ErrViolation) {
		next := e.nextWarning.Load()
		if int64(now) >= next && e.nextWarning.CompareAndSwap(next, int64(now.Add(warnEvery))) {
			e.config.Logger.Warn("reliable: a peer broke the protocol", "peer", peer, "err", end.Err)
			return
		}
	}
	e.config.Logger.Debug("reliable: closed", "peer", peer, "err", e.config.Explain(end))
}

package reliable

import (
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/driver"
	"github.com/gamewire/gamewire/reliable/internal/fallback"
	"github.com/gamewire/gamewire/reliable/internal/handshake"
	"github.com/gamewire/gamewire/reliable/internal/mtu"
	"github.com/gamewire/gamewire/reliable/internal/session"
	"github.com/gamewire/gamewire/reliable/internal/wire"
)

// Errors from calls. Like those below, they may come wrapped with details, so
// test for them with errors.Is.
var (
	// ErrQueueFull means that the peer or the path is not keeping up. The
	// message was not queued, and may be offered again later.
	ErrQueueFull = channel.ErrQueueFull
	// ErrTooLarge means that a message exceeds our limit or the peer's. It also
	// ends a connect, if the message was queued before the peer's was known.
	ErrTooLarge = channel.ErrTooLarge
	// ErrChannel means that one side lacks the channel, or that its mode does
	// not suit the call. It ends a connect as ErrTooLarge does.
	ErrChannel = channel.ErrChannel
	// ErrClosed means that the connection is closing or closed.
	ErrClosed = session.ErrClosed
	// ErrVirtual means that a call would block, where the clock moves only when told to.
	ErrVirtual = driver.ErrVirtual
)

// Reasons for a connect to fail, as the Err of a Closed event.
var (
	ErrServerKey       = handshake.ErrServerKey // it is not ConnectOptions.ServerKey
	ErrVersion         = handshake.ErrVersion   // the two sides have no wire version in common
	ErrOrigin          = fallback.ErrOrigin     // a page, with only a web address, is not among web.Config.Origins
	ErrProtocol        = errors.New("reliable: the server does not accept this protocol")
	ErrChannelMismatch = errors.New("reliable: the two sides give a channel different modes")
	ErrServerFull      = errors.New("reliable: the server is full")
	ErrAddressLimit    = errors.New("reliable: the server has too many connections from this address")
	ErrDraining        = errors.New("reliable: the server is draining, and takes nobody new")
	ErrTokenMissing    = errors.New("reliable: the server requires a token")
	ErrTokenInvalid    = errors.New("reliable: the token is damaged, or signed with an unknown key")
	ErrTokenExpired    = errors.New("reliable: the token has expired")
	ErrTokenServer     = errors.New("reliable: the token is for another server")
)

// Reasons for a connection to end, other than a *CloseError.
var (
	ErrTimeout   = session.ErrTimeout   // the peer fell silent, or never answered
	ErrReset     = session.ErrReset     // the server has restarted, or given up on us
	ErrViolation = session.ErrViolation // one side broke the protocol
	ErrReplaced  = errors.New("reliable: a newer connection took this one's place")
	// ErrUserLimit is the ErrReplaced of the oldest connection of a user who went past Config.MaxConnsPerUser.
	ErrUserLimit = fmt.Errorf("%w, as its user had too many", ErrReplaced)
	// ErrPathMTU means that the path drops datagrams that cannot be made smaller:
	// those of 512 bytes, a handshake's, or those of a peer that keeps to one size.
	ErrPathMTU = mtu.ErrTooSmall
	// ErrMemory means that one side reached its Config.MaxMemory, and that this
	// connection was among its largest holders.
	ErrMemory   = errors.New("reliable: the connection held too much of an endpoint's memory")
	ErrShutdown = errors.New("reliable: the peer shut down")
	// ErrEndpointClosed means that our own endpoint was closed, or its socket failed.
	ErrEndpointClosed = driver.ErrEndpointClosed
	// ErrUndelivered accompanies another reason, when Close could not get all
	// reliable messages through.
	ErrUndelivered = errors.New("reliable: closed before all reliable messages were delivered")
)

// A CloseError is the reason that a game gave to Close or Abort, or that
// Config.Admit gave for a refusal.
type CloseError struct {
	Code   uint32
	Reason string // at most 255 bytes. From a peer, it can hold anything
	Remote bool   // whether the peer gave it
}

// Error quotes the reason, so that a peer cannot forge lines in a log.
func (e *CloseError) Error() string {
	by := "us"
	if e.Remote {
		by = "the peer"
	}
	return fmt.Sprintf("reliable: closed by %s with code %d: %q", by, e.Code, e.Reason)
}

// farewellError returns the error that stands for a close frame or a refusal.
func farewellError(f *wire.Farewell, remote bool) error {
	err := causeError(f.Cause)
	switch {
	case err == nil:
		return &CloseError{Code: f.Code, Reason: f.Reason, Remote: remote}
	case f.Cause == wire.CauseShutdown && !remote:
		return ErrEndpointClosed
	case f.Reason != "":
		return fmt.Errorf("%w: %q", err, f.Reason)
	}
	return err
}

func causeError(cause wire.Cause) error {
	return map[wire.Cause]error{
		wire.CauseShutdown:     ErrShutdown,
		wire.CauseReplaced:     ErrReplaced,
		wire.CauseViolation:    ErrViolation,
		wire.CauseTimeout:      ErrTimeout,
		wire.CauseFull:         ErrServerFull,
		wire.CauseDraining:     ErrDraining,
		wire.CauseProtocol:     ErrProtocol,
		wire.CauseChannels:     ErrChannelMismatch,
		wire.CauseTokenMissing: ErrTokenMissing,
		wire.CauseTokenInvalid: ErrTokenInvalid,
		wire.CauseTokenExpired: ErrTokenExpired,
		wire.CauseTokenServer:  ErrTokenServer,
		wire.CauseAddressLimit: ErrAddressLimit,
		wire.CauseUserLimit:    ErrUserLimit,
		wire.CauseMemory:       ErrMemory,
		wire.CausePathMTU:      ErrPathMTU,
	}[cause]
}

// endError returns the Err of a Closed event.
func endError(end *session.End) error {
	err := end.Err
	switch f := end.Farewell; {
	case err == nil:
		err = farewellError(f, end.Remote)
	case f != nil && f.Cause.OfGame(): // the game's close did not run its course
		err = fmt.Errorf("%w (%w)", err, farewellError(f, end.Remote))
	}
	if end.Undelivered {
		return fmt.Errorf("%w: %w", ErrUndelivered, err)
	}
	return err
}

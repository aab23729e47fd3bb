package fleet

import "errors"

// Errors come wrapped with details, so test for them with errors.Is.
var (
	// ErrNoRoom means that the directory answered, and has no such seats.
	ErrNoRoom = errors.New("fleet: no room has the seats")
	// ErrTooManySeats means that a user has MaxUserSeats already, and none can give way.
	ErrTooManySeats = errors.New("fleet: the user has too many seats")
	// ErrSeatTaken means that a seat cannot be cancelled, since its player is connected.
	ErrSeatTaken = errors.New("fleet: the seat is taken")
	// ErrUnavailable means that NATS, or the room's server, did not answer before the context ended.
	// The call may have had its effect, and is safe to repeat.
	ErrUnavailable = errors.New("fleet: the directory is unavailable")
	// ErrDraining means that the server is draining, and offers no more rooms.
	ErrDraining = errors.New("fleet: the server is draining")
	// ErrClosed means that the fleet, server or allocator has been closed.
	ErrClosed = errors.New("fleet: closed")
)

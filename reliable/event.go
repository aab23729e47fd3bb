package reliable

import (
	"fmt"
	"time"

	"github.com/gamewire/gamewire/reliable/internal/driver"
)

// A Kind says what an Event reports. Zero is not a kind, and later releases
// may add more.
type Kind uint8

const (
	// Connected reports a new connection, accepted or dialled.
	Connected Kind = Kind(driver.Connected)
	// Message carries Data that arrived on Channel.
	Message Kind = Kind(driver.Message)
	// Delivered reports that the peer's Poll has yielded the message sent on
	// Channel with Tag, or will.
	Delivered Kind = Kind(driver.Delivered)
	// Lost reports that the message sent on Channel with Tag was given up on.
	// It may have arrived all the same.
	Lost Kind = Kind(driver.Lost)
	// Closed is a connection's last event. Err says why, and is never nil.
	Closed Kind = Kind(driver.Closed)
	// Joined is the first event that a group has of a connection moved to it.
	Joined Kind = Kind(driver.Joined)
)

// String returns the kind's name.
func (k Kind) String() string {
	if k < Connected || k > Joined {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return [...]string{"Connected", "Message", "Delivered", "Lost", "Closed", "Joined"}[k-1]
}

// An Event is something that happened on a connection.
type Event struct {
	Kind    Kind
	Conn    *Conn
	Channel int

	// Data is valid until the group that yielded it is polled again.
	Data []byte

	// At is when it happened, on the endpoint's clock. For a Message, that is
	// when the last packet that it waited for reached the socket.
	At time.Time

	Tag uint64
	Err error
}

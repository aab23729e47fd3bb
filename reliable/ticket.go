package reliable

import (
	"crypto/rand"
	"fmt"
	"log/slog"
)

// A Ticket is a secret that a client picks, and presents at each connect so as
// to return to its [Seat]. The zero value is none. It prints and logs without
// its value; only MarshalText reveals that.
//
// A server learns the ticket, so use another for each server.
type Ticket [16]byte

// NewTicket returns a random ticket.
func NewTicket() (t Ticket) {
	rand.Read(t[:]) // documented never to fail
	return t
}

// Format hides the ticket, whatever the verb.
func (Ticket) Format(f fmt.State, _ rune) { fmt.Fprint(f, ticketPrefix+"(hidden)") }

// LogValue hides the ticket.
func (t Ticket) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(t)) }

// MarshalText returns "gw1-ticket-" and the ticket in hexadecimal.
func (t Ticket) MarshalText() ([]byte, error) { return keyText(ticketPrefix, t[:]), nil }

// UnmarshalText reads what MarshalText wrote, ignoring space around it.
func (t *Ticket) UnmarshalText(text []byte) error { return parseKey(t[:], ticketPrefix, text) }

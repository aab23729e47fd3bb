package reliable

import (
	"bytes"

	"github.com/gamewire/gamewire/reliable/internal/driver"
)

// A Seat is a client's place among a server's MaxConns. It ends with its
// connection, unless [Conn.Hold] lets it pass to the client's next. Package
// game/room does that for a game.
//
// It can be a map key, and its methods are safe from any goroutine.
type Seat driver.Seat

// Seat returns the connection's seat, even after that has ended. A client that
// returns has the same one as before. It is zero on the client's side.
func (c *Conn) Seat() Seat { return Seat(c.driver().Seat()) }

// Conn returns the seat's latest connection, which may have ended.
func (s Seat) Conn() *Conn { return (*Conn)(driver.Seat(s).Conn()) }

// Held reports whether a hold is in force.
func (s Seat) Held() bool { return driver.Seat(s).Held() }

// SetScope is for tokens whose Data says where to go. A client whose token's
// Data does not begin with prefix is then a newcomer, whatever its user and ticket.
func (s Seat) SetScope(prefix []byte) { driver.Seat(s).SetScope(bytes.Clone(prefix)) }

// Hold keeps the connection's seat if the connection is lost, as by a timeout,
// until Release. The seat still counts against the server's limits. Hold reports
// false if the seat has ended, or its client has neither a ticket nor a token.
//
// The client returns by its [Ticket], even with an expired token or none, or by
// a valid token of the same user. It is let in though the server is full or
// draining, if Config.Admit agrees. Its new connection has the same Seat, and
// replaces the old one. After a return by ticket it also has the same Token.
//
// Close or Abort, by either side, ends the hold, even if the connection has been
// lost. Call Hold on each connection that returns: until then, closing the old
// one closes the new, so that a kick cannot miss.
func (c *Conn) Hold() bool { return c.driver().Hold() }

// Release ends a hold, and frees the seat if the connection has ended. If the
// client has since returned, it does nothing and reports false.
func (c *Conn) Release() bool { return c.driver().Release() }

package fleet

import (
	"time"

	"github.com/gamewire/gamewire/reliable"
)

// A Seat is all that a player needs to join a room. Send it over TLS or a
// connection, since whoever has the token has the seat. It marshals as JSON, for
// clients that do not import this package.
type Seat struct {
	User    string             `json:"user"`
	Server  string             `json:"server"` // its ID
	Room    string             `json:"room"`   // its ID
	Address string             `json:"address"`
	Key     reliable.PublicKey `json:"key"`
	Token   []byte             `json:"token"`
	Expires time.Time          `json:"expires"` // connect before this

	// WebAddress is the server's, for browsers and for where UDP is blocked. It is empty if there is none.
	WebAddress string `json:"webAddress,omitempty"`
}

// Options returns what to connect to the seat's Address with. To fall back to its
// WebAddress, set their Web to a web.Client.
func (s Seat) Options() reliable.ConnectOptions {
	return reliable.ConnectOptions{ServerKey: s.Key, Token: s.Token}
}

// A token's Data is a version, the length of the room's id, the id, and the game's data.
const (
	tokenVersion = 1
	maxRoomID    = 62
	maxData      = 320 // what is left of a token's 384 bytes
)

func packTokenData(room string, data []byte) []byte {
	return append(append([]byte{tokenVersion, byte(len(room))}, room...), data...)
}

func unpackTokenData(t *reliable.Token) (room string, data []byte) {
	if t == nil || len(t.Data) < 2 || t.Data[0] != tokenVersion || int(t.Data[1]) > len(t.Data)-2 {
		return "", nil
	}
	rest, n := t.Data[2:], t.Data[1]
	return string(rest[:n]), rest[n:]
}

// TokenData returns the Request.Data of a seat's token, or nil if the token is
// not a seat's. The result is part of t.Data.
func TokenData(t *reliable.Token) []byte {
	_, data := unpackTokenData(t)
	return data
}

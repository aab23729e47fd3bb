package reliable

import (
	"github.com/gamewire/gamewire/reliable/internal/channel"
	"github.com/gamewire/gamewire/reliable/internal/mono"
	"github.com/gamewire/gamewire/reliable/internal/session"
)

// A Transfer is a message that SendShared is sending. Its methods are safe from any goroutine.
type Transfer struct {
	conn    *Conn
	channel int
	size    int
	state   channel.Transfer
}

// SendShared is SendTracked without the copy, on a reliable channel, so that
// one map can go to a whole room for the memory of one. The caller must not
// change data until the receipt comes.
func (c *Conn) SendShared(channel int, data []byte, tag uint64) (*Transfer, error) {
	t := &Transfer{conn: c, channel: channel, size: len(data)}
	if err := c.driver().SendTracked(channel, &outgoing{Data: data, Tag: tag, Tracked: true, Transfer: &t.state}); err != nil {
		return nil, err
	}
	return t, nil
}

// Progress returns how many of the message's bytes the peer has acknowledged.
func (t *Transfer) Progress() (done, size int) {
	t.conn.driver().View(func(*session.Session) { done = t.state.Acked })
	return done, t.size
}

// Cancel stops sending the message, whose receipt is then Lost. The channel's
// other messages carry on. It is too late once the message has been
// acknowledged, or has left in a single packet.
func (t *Transfer) Cancel() {
	t.conn.driver().Act(func(now mono.Time, s *session.Session) { s.Cancel(now, t.channel, &t.state) })
}

// Receiving returns how much has arrived of the oldest unfinished message on a
// reliable channel, for a progress bar. Both are zero if there is none.
func (c *Conn) Receiving(channel int) (done, size int) {
	c.driver().View(func(s *session.Session) { done, size = s.Progress(channel) })
	return done, size
}

package server

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/scene"
)

// passOnChat lets each of a scene's players say five lines at once, and then one a second.
func passOnChat(s *scene.Scene) {
	scene.Answer(s, func(seat *scene.Seat, m *proto.Say, reply message.Reply[proto.Done]) {
		p, now := playerOf(seat), s.Room().Endpoint().Now()
		if p.chatter.Before(now) {
			p.chatter = now
		}
		switch length := utf8.RuneCountInString(m.Text); {
		case strings.TrimSpace(m.Text) == "":
			refuse(reply, "The line is empty.")
		case length > rules.ChatLength:
			refuse(reply, fmt.Sprintf("A line may have %d characters, and this has %d.", rules.ChatLength, length))
		case p.chatter.Sub(now) >= 5*time.Second:
			refuse(reply, "Too fast. Wait a second, and send it again.")
		default:
			p.chatter = p.chatter.Add(time.Second)
			s.Broadcast(&proto.Said{Name: seat.User(), Text: m.Text})
			grant(reply)
		}
	})
}

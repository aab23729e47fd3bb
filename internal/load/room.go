package load

import (
	"encoding/binary"
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

const tick = time.Second / TickRate

// A room ticks on a goroutine of its own, while it has players.
type room struct {
	*server
	group *reliable.Group
	buf   [StateSize]byte
}

type player struct {
	state
	heardAt time.Time
}

func (r *room) run() {
	for await(r.endpoint, r.group.Ready()) {
		time.Sleep(rand.N(tick)) // rooms that fill together should not tick together
		for ticks := time.Tick(tick); r.step(); {
			if !await(r.endpoint, ticks) {
				return
			}
		}
	}
}

// await waits for c, and reports false if the endpoint closes first.
func await[T any](e *reliable.Endpoint, c <-chan T) bool {
	select {
	case <-c:
		return true
	case <-e.Done():
		return false
	}
}

// step runs one tick, and reports whether anyone is left.
func (r *room) step() bool {
	var messages int64
	for ev := range r.group.Poll() {
		if ev.Kind == reliable.Message && len(ev.Data) >= MinInput {
			p := ev.Conn.UserData().(*player)
			p.inputs++
			p.stamp, p.heardAt = time.Duration(binary.LittleEndian.Uint64(ev.Data)), ev.At
			messages++
		}
	}
	now, usage := r.endpoint.Now(), *r.usage.Load()
	for conn := range r.group.Conns() {
		p := conn.UserData().(*player)
		p.number++
		p.held, p.usage = now.Sub(p.heardAt), usage
		p.encode(&r.buf)
		if conn.Send(0, r.buf[:]) == nil { // the client counts a refusal as a loss
			messages++
		}
	}
	r.group.Flush()
	r.messages.Add(messages)
	return r.group.Len() > 0
}

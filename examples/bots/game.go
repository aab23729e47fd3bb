package main

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/quantize"
	"github.com/gamewire/gamewire/reliable"
)

const (
	moves  = iota // a heading up, and the player's and the coin's positions down
	awards        // one message for each coin taken
)

const (
	tick   = time.Second / 20
	field  = 20 // metres each way
	stride = 0.5
)

var (
	config = reliable.Config{
		Protocol: "coins/1",
		Channels: []reliable.Channel{moves: {Mode: reliable.UnreliableSequenced}, awards: {Mode: reliable.ReliableOrdered}},
	}

	axis     = quantize.MustFloat(0, field, 0.01)
	position = quantize.MustVec2(axis, axis)
	heading  = quantize.MustAngle(2*math.Pi, 8)
)

func anywhere() [2]float32 { return [2]float32{field * rand.Float32(), field * rand.Float32()} }

type player struct {
	at      [2]float32
	heading float64
}

// serve runs the game until the endpoint closes.
func serve(server *reliable.Endpoint) {
	var r bitstream.Reader
	var w bitstream.Writer
	coin := anywhere()
	for ticks := time.Tick(tick); server.Err() == nil; <-ticks {
		for ev := range server.Poll() {
			switch ev.Kind {
			case reliable.Connected:
				ev.Conn.SetUserData(&player{at: anywhere()})
			case reliable.Message:
				r.Reset(ev.Data)
				ev.Conn.UserData().(*player).heading = heading.Read(&r)
			}
		}
		for conn := range server.DefaultGroup().Conns() {
			p := conn.UserData().(*player)
			if p.step(coin) {
				coin = anywhere()
				if conn.Send(awards, []byte{1}) != nil {
					conn.Abort(1, "not keeping up")
				}
			}
			w.Reset(w.Bytes())
			position.Write(&w, p.at)
			position.Write(&w, coin)
			_ = conn.Send(moves, w.Bytes()) // the next tick makes up for it
		}
		server.Flush()
	}
}

// step moves the player, and reports whether it has reached the coin.
func (p *player) step(coin [2]float32) bool {
	sin, cos := math.Sincos(p.heading)
	p.at[0] = min(max(p.at[0]+stride*float32(cos), 0), field)
	p.at[1] = min(max(p.at[1]+stride*float32(sin), 0), field)
	return math.Hypot(float64(coin[0]-p.at[0]), float64(coin[1]-p.at[1])) < 2*stride
}

// Package client is the arena's client without a screen. The bots and the tests
// play through it, and the page does the same in TypeScript.
package client

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/scene"
)

// Options switch the ways of hiding latency on. They may change at any time.
type Options struct {
	Interpolation bool // draw others between two snapshots, and not at the newest
	Prediction    bool // draw our vehicle ahead of the server
	Rewind        bool // have shots judged against what was drawn
}

// A Client is one player. It is for one goroutine at a time.
type Client struct {
	*scene.Client
	Options  Options
	Controls Controls

	// What the server has said.
	InGarage bool
	Rating   int16
	Last     *proto.Result    // of our last battle, or nil
	Death    *proto.Destroyed // our latest in this battle, or nil
	Rewards  []proto.Quest    // the quests that we have finished on this connection
	Board    proto.Scoreboard
	Chat     []proto.Said // the last few lines, and refusals
	Err      error        // why the client has ended

	view   View
	tuning scene.ID
}

// Join reserves a seat for a user, and connects to it from a socket, which it
// takes over. A shipped client would get the seat from the game's backend, once
// it had logged in: an allocator holds the key that signs tokens.
func Join(ctx context.Context, alloc *fleet.Allocator, user string, socket net.PacketConn) (*Client, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	seats, err := alloc.Reserve(ctx, fleet.Request{Kind: proto.Kind(), Users: []string{user}})
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return Connect(socket, seats[0])
}

// Connect starts to connect to a seat from a socket, which it takes over.
func Connect(socket net.PacketConn, seat fleet.Seat) (*Client, error) {
	s, err := scene.Connect(socket, seat.Address, proto.Schema, scene.DialOptions{ServerKey: seat.Key, Token: seat.Token, Transport: proto.Transport()})
	if err != nil {
		return nil, err
	}
	c := &Client{Client: s}
	s.OnRoom(func(string) {
		c.InGarage = false
		c.Death = nil
		c.view = View{}
	})
	s.OnAway(func(error) { c.InGarage = false })
	scene.On(s, func(_ scene.Event, m *proto.Garage) {
		var kept proto.Garage // the client uses m again
		kept.CopyFrom(m)
		c.InGarage = true
		c.Rating = kept.Rating
		c.Last = kept.Last
	})
	scene.On(s, func(_ scene.Event, m *proto.Destroyed) {
		if m.Victim == seat.User {
			death := *m
			c.Death = &death
		}
	})
	scene.On(s, func(_ scene.Event, m *proto.Rewarded) { c.Rewards = append(c.Rewards, m.Quest) })
	scene.On(s, func(_ scene.Event, m *proto.Scoreboard) { c.Board.CopyFrom(m) })
	scene.On(s, func(_ scene.Event, m *proto.Said) { c.addLine(*m) })
	scene.OnSpawn(s, func(id scene.ID, _ *proto.Tuning) { c.tuning = id })
	scene.On(s, c.hear)
	scene.Predict(s, c.decide, c.step)
	return c, nil
}

func (c *Client) addLine(line proto.Said) {
	const kept = 20
	c.Chat = append(c.Chat[max(len(c.Chat)-kept+1, 0):], line)
}

func (c *Client) showRefusal(_ *proto.Done, err error) {
	if err != nil {
		c.addLine(proto.Said{Text: err.Error()})
	}
}

// Say sends a line of chat. A refusal shows in the chat.
func (c *Client) Say(text string) error {
	return scene.Call(c.Client, &proto.Say{Text: text}, c.showRefusal)
}

// Equip chooses the gear for our next life. A refusal shows in the chat.
func (c *Client) Equip(gear proto.Gear) error {
	return scene.Call(c.Client, &proto.Equip{Gear: gear}, c.showRefusal)
}

// Enlist asks to leave the garage for a battle. In a battle it does nothing.
func (c *Client) Enlist(class proto.Class) error { return c.Send(&proto.Enlist{Class: class}) }

// Retreat leaves the battle. In the garage it does nothing.
func (c *Client) Retreat() error { return c.Send(&proto.Retreat{}) }

// Tuning returns the newest figures that the server has sent, which are those to predict with.
func (c *Client) Tuning() *proto.Tuning {
	if latest := scene.Latest[proto.Tuning](c.Client, c.tuning); latest != nil {
		return latest
	}
	return &rules.DefaultTuning
}

// Update is one frame. The view is nil outside a battle, and is valid until the next Update.
func (c *Client) Update() *View {
	c.SetInterpolation(c.Options.Interpolation)
	c.SetPrediction(c.Options.Prediction)
	if c.Err = c.Client.Update(); c.Err != nil {
		c.InGarage = false
	}
	if c.Err != nil || c.Controlled() == 0 {
		return nil
	}
	c.look()
	return &c.view
}

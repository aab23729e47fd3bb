// Package client is the arena's client without a screen. The page and the bots
// both play through it.
package client

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/scene"
)

// Options switch the ways of hiding latency on. They may change at any time.
type Options struct {
	Interpolation bool // draw others between two snapshots, and not at the newest
	Prediction    bool // draw our vehicle ahead of the server
	Rewind        bool // have shots judged against what was drawn
	Clock         bool // follow the server's clock, to know View.Behind
}

// A Client is one player. It is for one goroutine at a time.
type Client struct {
	*scene.Client
	Options  Options
	Controls Controls

	// What the server has said.
	InGarage bool
	Rating   int16
	Board    proto.Scoreboard
	Chat     []proto.Said // the last few lines
	Err      error        // why the client has ended

	view View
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
	s.OnRoom(func(string) { c.InGarage, c.view = false, View{} })
	s.OnAway(func(error) { c.InGarage = false })
	scene.On(s, func(_ scene.Event, m *proto.Garage) { c.InGarage, c.Rating = true, m.Rating })
	scene.On(s, func(_ scene.Event, m *proto.Scoreboard) { c.Board.CopyFrom(m) })
	scene.On(s, func(_ scene.Event, m *proto.Said) { c.Chat = append(c.Chat[max(len(c.Chat)-19, 0):], *m) })
	scene.On(s, c.hear)
	scene.Predict(s, c.decide, c.step)
	return c, nil
}

// Say sends a line of chat.
func (c *Client) Say(text string) error { return c.Send(&proto.Say{Text: text}) }

// Retreat leaves the battle.
func (c *Client) Retreat() error {
	if c.Room() != proto.BattleName {
		return errors.New("you are not in a battle")
	}
	return c.Send(&proto.Retreat{})
}

// Enlist asks to leave the garage for a battle. A refusal shows in the chat.
func (c *Client) Enlist(class proto.Class) error {
	if !c.InGarage {
		return errors.New("you can join a battle only from the garage")
	}
	err := scene.Call(c.Client, &proto.Enlist{Class: class}, func(_ *proto.Enlisted, err error) {
		if err != nil && c.State() == scene.Playing && c.Room() == proto.GarageName {
			c.InGarage = true
			c.Chat = append(c.Chat, proto.Said{Text: err.Error()})
		}
	})
	c.InGarage = err != nil
	return err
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

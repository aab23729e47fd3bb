// Unity is the server for the Unity package's sample: three cubes that go round
// in a circle. docs/unity.md says how to see them.
package main

import (
	"errors"
	"flag"
	"log"
	"math"
	"time"

	"github.com/gamewire/gamewire/examples/unity/cubes"
	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/reliable"
)

// RemoteCubes.cs has the same.
const (
	period          = 50 * time.Millisecond
	snapshotChannel = 1
)

type server struct {
	endpoint *reliable.Endpoint
	router   *message.Router
	world    *replicate.World
	senders  map[*reliable.Conn]*replicate.Sender
}

func main() {
	address := flag.String("listen", "127.0.0.1:40000", "the UDP `address` to listen on")
	flag.Parse()
	s, err := listen(*address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening; set Address to %v and Server Key to %v", s.endpoint.LocalAddr(), s.endpoint.PublicKey())
	for range time.Tick(period) {
		s.poll()
		if err := s.move(); err != nil {
			log.Fatal(err)
		}
		for conn, sender := range s.senders {
			if err := send(conn, sender); err != nil {
				conn.Abort(1, err.Error())
			}
		}
		s.endpoint.Flush()
	}
}

func listen(address string) (s *server, err error) {
	s = &server{senders: map[*reliable.Conn]*replicate.Sender{}}
	if s.world, err = replicate.NewWorld(replicate.Config{Kinds: []replicate.Entity{new(cubes.Cube)}}); err != nil {
		return nil, err
	}
	// With no Config.Key, the server makes a new key each time it starts.
	s.endpoint, err = reliable.Listen(address, reliable.Config{
		Protocol: cubes.Schema.Protocol("cubes"),
		Channels: []reliable.Channel{{Mode: reliable.ReliableOrdered}, {Mode: reliable.UnreliableSequenced}},
		Timeout:  time.Minute, // a client may sit at a breakpoint
	})
	if err != nil {
		return nil, err
	}
	s.router, err = message.NewServer(s.endpoint, message.Config{Schema: cubes.Schema})
	return s, err
}

func (s *server) poll() {
	for ev := range s.router.Poll(s.endpoint.DefaultGroup()) {
		switch ev.Kind {
		case reliable.Connected:
			log.Printf("%v connected", ev.Conn.RemoteAddr())
			s.senders[ev.Conn] = s.world.NewSender()
			if err := s.router.Send(ev.Conn, &cubes.Welcome{Players: uint16(len(s.senders))}); err != nil {
				ev.Conn.Abort(1, err.Error())
			}
		case reliable.Delivered:
			s.senders[ev.Conn].Ack(ev.Tag)
		case reliable.Closed:
			log.Printf("%v left: %v", ev.Conn.RemoteAddr(), ev.Err)
			delete(s.senders, ev.Conn)
		}
	}
}

// move takes the cubes round a circle of 3 m, at a radian a second.
func (s *server) move() error {
	for id := range uint64(3) {
		angle := float64(s.world.Tick())*period.Seconds() + float64(id)*2*math.Pi/3
		cube := cubes.Cube{
			Position: [3]float32{float32(3 * math.Sin(angle)), 0, float32(3 * math.Cos(angle))},
			Rotation: [4]float32{0, float32(math.Sin(angle / 2)), 0, float32(math.Cos(angle / 2))},
		}
		if err := s.world.Set(id, &cube); err != nil {
			return err
		}
	}
	s.world.Commit()
	return nil
}

func send(conn *reliable.Conn, sender *replicate.Sender) error {
	sender.SetMaxMessage(conn.FragmentSize())
	messages, err := sender.Encode(replicate.View{All: true}, conn.Budget())
	for _, m := range messages {
		// A full queue is one more way to lose a snapshot, and the next makes up for it.
		if err := conn.SendTracked(snapshotChannel, m.Data, m.Tag); err != nil && !errors.Is(err, reliable.ErrQueueFull) {
			return err
		}
	}
	return err
}

package load

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

const (
	// linger is how long the server is given to report the last inputs.
	linger = time.Second

	pollGap = 20 * time.Millisecond
)

// A Plan describes a crowd. Its numbers are positive, and within this package's limits.
type Plan struct {
	Server   string
	Clients  int
	Hz       int // inputs a second, from each client
	Size     int // of an input, in bytes
	Duration time.Duration

	// Socket opens one client's socket.
	Socket func() (net.PacketConn, error)
}

type crowd struct {
	Plan
	began   time.Time
	clients []*client
	behind  bool

	connects, roundTrips  histogram
	firstUsage, lastUsage usage // the server's, while inputs flowed
}

// Run connects all the clients at once, and then sends inputs for the plan's
// duration or until ctx ends. It is an error if no client connects.
func Run(ctx context.Context, plan Plan) (Report, error) {
	c := &crowd{Plan: plan, began: time.Now(), connects: histogram{}, roundTrips: histogram{}}
	defer func() {
		for _, cl := range c.clients {
			_ = cl.endpoint.Close()
		}
	}()
	for len(c.clients) < plan.Clients && ctx.Err() == nil {
		if err := c.dial(); err != nil {
			return Report{}, fmt.Errorf("client %d of %d: %w", len(c.clients)+1, plan.Clients, err)
		}
	}
	c.pollWhile(ctx, func(cl *client) bool { return !cl.connected && cl.ended == nil })
	if r := c.report(); r.Connected == 0 {
		return r, fmt.Errorf("no client connected to %s (is `gamewire load serve` running there?): %w", plan.Server, errors.Join(r.Failure, ctx.Err()))
	}

	c.play(ctx)
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), linger)
	defer cancel()
	c.pollWhile(last, func(cl *client) bool { return cl.live() && cl.latest.inputs < cl.inputs })
	return c.report(), nil
}

func (c *crowd) dial() error {
	socket, err := c.Socket()
	if err != nil {
		return fmt.Errorf("%w; each needs a socket, so use fewer or raise the limit on open files", err)
	}
	cl := &client{crowd: c, dialled: time.Now()}
	if cl.endpoint, err = reliable.NewClient(socket, Config()); err != nil {
		return errors.Join(err, socket.Close())
	}
	// The workload has no secret to keep from an impostor.
	if cl.conn, err = cl.endpoint.Connect(c.Server, reliable.ConnectOptions{InsecureSkipVerify: true}); err != nil {
		return errors.Join(err, cl.endpoint.Close())
	}
	c.clients = append(c.clients, cl)
	return nil
}

// pollWhile polls every client until none is waiting, or ctx ends.
func (c *crowd) pollWhile(ctx context.Context, waiting func(*client) bool) {
	for ctx.Err() == nil && slices.ContainsFunc(c.clients, waiting) {
		time.Sleep(pollGap)
		for _, cl := range c.clients {
			cl.poll()
		}
	}
}

// play gives the clients their turns, spread evenly over each period.
func (c *crowd) play(ctx context.Context) {
	input, began := make([]byte, c.Size), time.Now()
	period, n := time.Second/time.Duration(c.Hz), time.Duration(len(c.clients))
	for cycle := time.Duration(0); slices.ContainsFunc(c.clients, (*client).live); cycle++ {
		for i, cl := range c.clients {
			due := cycle*time.Second/time.Duration(c.Hz) + period*time.Duration(i)/n
			if due >= c.Duration || ctx.Err() != nil {
				return
			}
			now := time.Since(began)
			if c.behind = now > c.Duration+pollGap; c.behind {
				return
			}
			time.Sleep(due - now)
			if cl.poll(); cl.live() {
				cl.send(input)
			}
		}
	}
}

func (c *crowd) observe(u usage) {
	if c.firstUsage == (usage{}) {
		c.firstUsage = u
	}
	if u.uptime >= c.lastUsage.uptime {
		c.lastUsage = u
	}
}

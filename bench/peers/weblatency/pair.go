package main

import (
	"encoding/binary"
	"errors"
	"math"
	"net/netip"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/transport"
	"github.com/gamewire/gamewire/reliable"
)

const (
	// Each tick the server sends a state and an event, and the client an input.
	tick      = time.Second / 20
	eventSize = 24

	// frame is how often the client notes the age of its state. It does not divide a tick.
	frame = 7 * time.Millisecond

	// grace is how long the last events are waited for.
	grace = 5 * time.Second
)

// A pair is a server with one client.
type pair struct {
	server, client *reliable.Endpoint
	conn           *reliable.Conn // the client's
	began          time.Time

	// In milliseconds. An event that never arrives is infinitely late.
	ages, latencies []float64
}

func connect(carrier transport.Carrier) (*pair, error) {
	server, target, err := carrier.Serve(nearAddress)
	if err != nil {
		return nil, err
	}
	target.Addr = netip.AddrPortFrom(farAddress, target.Addr.Port())
	client, conn, err := carrier.Dial(target)
	if err != nil {
		return nil, err
	}
	client.Flush()
	<-server.Ready()
	return &pair{server: server, client: client, conn: conn}, nil
}

// play runs the game, and then closes both ends.
func (p *pair) play(span time.Duration) error {
	ticks := int(span / tick)
	p.began = time.Now()
	served := make(chan struct{})
	go func() {
		defer close(served)
		p.serve(ticks)
	}()
	err := p.watch(ticks)
	<-served
	for len(p.latencies) < ticks {
		p.latencies = append(p.latencies, math.Inf(1))
	}
	return errors.Join(err, p.client.Close(), p.server.Close())
}

func (p *pair) serve(ticks int) {
	message := make([]byte, transport.StateSize)
	for i := range ticks {
		time.Sleep(time.Duration(i)*tick - time.Since(p.began))
		for range p.server.Poll() { //nolint:revive // inputs are only load
		}
		binary.LittleEndian.PutUint64(message, uint64(time.Since(p.began)))
		// What is refused shows as late.
		_ = p.server.DefaultGroup().Broadcast(transport.UnreliableChannel, message)
		_ = p.server.DefaultGroup().Broadcast(transport.ReliableChannel, message[:eventSize])
		p.server.Flush()
	}
}

func (p *pair) watch(ticks int) error {
	span := time.Duration(ticks) * tick
	frames := time.NewTicker(frame)
	defer frames.Stop()
	var newest, nextInput time.Duration
	for len(p.latencies) < ticks && time.Since(p.began) < span+grace {
		<-frames.C
		for ev := range p.client.Poll() {
			switch {
			case ev.Kind == reliable.Closed:
				return ev.Err
			case ev.Kind != reliable.Message:
			case ev.Channel == transport.ReliableChannel:
				p.latencies = append(p.latencies, milliseconds(ev.At.Sub(p.began)-sentAt(ev.Data)))
			default:
				newest = max(newest, sentAt(ev.Data))
			}
		}
		now := time.Since(p.began)
		if now > delay && now < span {
			p.ages = append(p.ages, milliseconds(now-newest))
		}
		if now >= nextInput {
			nextInput += tick
			_ = p.conn.Send(transport.UnreliableChannel, make([]byte, transport.InputSize)) // only load
			p.client.Flush()
		}
	}
	return nil
}

func sentAt(message []byte) time.Duration { return time.Duration(binary.LittleEndian.Uint64(message)) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }

package main

import (
	"context"
	"errors"
	"math"
	"net"

	"github.com/gamewire/gamewire/bitstream"
	"github.com/gamewire/gamewire/reliable"
)

// play is one bot. It heads for the coin until ctx ends, and returns its score.
func play(ctx context.Context, socket net.PacketConn, address string, key reliable.PublicKey) (score int, err error) {
	client, err := reliable.NewClient(socket, config)
	if err != nil {
		return 0, errors.Join(err, socket.Close())
	}
	defer client.Close()
	conn, err := client.Dial(ctx, address, reliable.ConnectOptions{ServerKey: key})
	if err != nil {
		return 0, err
	}

	var r bitstream.Reader
	var w bitstream.Writer
	for {
		select {
		case <-ctx.Done():
			return score, nil
		case <-client.Ready():
		}
		for ev := range client.Poll() {
			switch {
			case ev.Kind == reliable.Closed:
				return score, ev.Err
			case ev.Kind == reliable.Message && ev.Channel == awards:
				score++
			case ev.Kind == reliable.Message:
				r.Reset(ev.Data)
				me, coin := position.Read(&r), position.Read(&r)
				w.Reset(w.Bytes())
				heading.Write(&w, math.Atan2(float64(coin[1]-me[1]), float64(coin[0]-me[0])))
				_ = conn.Send(moves, w.Bytes()) // the next tick makes up for it
			}
		}
		client.Flush()
	}
}

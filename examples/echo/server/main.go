// Server sends every message back to the client that sent it.
package main

import (
	"flag"
	"log"
	"time"

	"github.com/gamewire/gamewire/reliable"
)

func main() {
	address := flag.String("listen", "127.0.0.1:40000", "the UDP `address` to listen on")
	flag.Parse()

	// With no Config.Key, the server makes a new key each time it starts.
	srv, err := reliable.Listen(*address, reliable.Config{Protocol: "echo/1"})
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening; run the client with -server %v -key %v", srv.LocalAddr(), srv.PublicKey())

	for range time.Tick(time.Second / 60) {
		for ev := range srv.Poll() {
			switch ev.Kind {
			case reliable.Connected:
				log.Printf("%v connected", ev.Conn.RemoteAddr())
			case reliable.Message:
				if err := ev.Conn.Send(ev.Channel, ev.Data); err != nil {
					ev.Conn.Abort(1, err.Error())
				}
			case reliable.Closed:
				log.Printf("%v left: %v", ev.Conn.RemoteAddr(), ev.Err)
			}
		}
		srv.Flush()
	}
}

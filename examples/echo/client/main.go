// Client sends its arguments to the echo server, and prints what comes back.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/gamewire/gamewire/reliable"
)

func main() {
	var key reliable.PublicKey
	flag.TextVar(&key, "key", key, "the `key` that the server printed")
	server := flag.String("server", "127.0.0.1:40000", "the server's `address`")
	if flag.Parse(); key == (reliable.PublicKey{}) || flag.NArg() == 0 {
		log.Fatal("usage: client [-server ADDRESS] -key KEY MESSAGE...")
	}

	cli, conn, err := reliable.Dial(context.Background(), *server, reliable.Config{Protocol: "echo/1"}, reliable.ConnectOptions{ServerKey: key})
	check(err)
	defer cli.Close()
	for _, message := range flag.Args() {
		check(conn.Send(0, []byte(message)))
	}

	waiting := flag.NArg()
	for range cli.Ready() { // a game would poll on its tick instead
		for ev := range cli.Poll() {
			switch {
			case ev.Kind == reliable.Message:
				fmt.Printf("%q\n", ev.Data)
				if waiting--; waiting == 0 {
					conn.Close(0, "done")
				}
			case ev.Kind == reliable.Closed && waiting > 0:
				log.Fatal(ev.Err)
			case ev.Kind == reliable.Closed:
				return
			}
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

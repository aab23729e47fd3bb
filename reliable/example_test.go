package reliable_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"time"

	"github.com/gamewire/gamewire/netsim"
	"github.com/gamewire/gamewire/reliable"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A server without a tick waits on Ready, and a client can wait in Dial.
func Example() {
	srv := must(reliable.Listen("127.0.0.1:0", reliable.Config{}))
	defer srv.Close()
	cli := must(reliable.NewClient(must(net.ListenPacket("udp", "127.0.0.1:0")), reliable.Config{}))
	defer cli.Close()

	conn := must(cli.Dial(context.Background(), srv.LocalAddr().String(), reliable.ConnectOptions{ServerKey: srv.PublicKey()}))
	if err := conn.Send(0, []byte("hello")); err != nil {
		log.Fatal(err)
	}
	conn.Close(0, "goodbye")

	for range srv.Ready() {
		for ev := range srv.Poll() {
			switch ev.Kind {
			case reliable.Message:
				fmt.Printf("%s\n", ev.Data)
			case reliable.Closed:
				fmt.Println(ev.Err)
				return
			}
		}
	}
	// Output:
	// hello
	// reliable: closed by the peer with code 0: "goodbye"
}

// A receipt says whether an unreliable message got through.
func ExampleConn_SendTracked() {
	network := netsim.New(1)
	sock := must(network.Listen("127.0.0.2:0"))
	srv := must(reliable.NewServer(must(network.Listen("127.0.0.1:4000")), reliable.Config{}))
	cli := must(reliable.NewClient(sock, reliable.Config{}))
	conn := must(cli.Connect("127.0.0.1:4000", reliable.ConnectOptions{ServerKey: srv.PublicKey()}))

	for tick := range uint64(3) {
		network.Advance(50 * time.Millisecond)
		if tick == 1 {
			sock.Outage(10 * time.Millisecond)
		}
		if err := conn.SendTracked(1, []byte("state"), tick); err != nil {
			log.Fatal(err)
		}
		cli.Flush()
	}
	network.Advance(time.Second)

	fates := make([]reliable.Kind, 3)
	for ev := range cli.Poll() {
		if ev.Kind == reliable.Delivered || ev.Kind == reliable.Lost {
			fates[ev.Tag] = ev.Kind
		}
	}
	fmt.Println(fates[0], fates[1], fates[2])
	// Output: Delivered Lost Delivered
}

// The default group serves as a lobby, and hands each player to a room.
func ExampleGroup() {
	network := netsim.New(1)
	srv := must(reliable.NewServer(must(network.Listen("127.0.0.1:4000")), reliable.Config{}))
	cli := must(reliable.NewClient(must(network.Listen("127.0.0.2:0")), reliable.Config{}))
	conn := must(cli.Connect("127.0.0.1:4000", reliable.ConnectOptions{ServerKey: srv.PublicKey()}))
	if err := conn.Send(0, []byte("ready")); err != nil {
		log.Fatal(err)
	}
	network.Advance(time.Second)

	room := srv.NewGroup()
	for ev := range srv.Poll() {
		fmt.Println("lobby:", ev.Kind)
		if err := ev.Conn.MoveTo(room); err != nil {
			log.Fatal(err)
		}
	}
	for ev := range room.Poll() {
		fmt.Println("room:", ev.Kind)
	}
	// Output:
	// lobby: Connected
	// room: Joined
	// room: Message
}

// The backend keeps the signer, and the server needs only its public half.
func ExampleTokenSigner_Issue() {
	signer, network := reliable.GenerateTokenSigner(), netsim.New(1)
	cfg := reliable.Config{TokenKeys: []reliable.TokenKey{signer.Public()}}
	srv := must(reliable.NewServer(must(network.Listen("127.0.0.1:4000")), cfg))
	cli := must(reliable.NewClient(must(network.Listen("127.0.0.2:0")), reliable.Config{}))

	token := must(signer.Issue(reliable.Token{User: "ada", Server: srv.PublicKey(), Expires: srv.Now().Add(time.Minute)}))
	opts := reliable.ConnectOptions{ServerKey: srv.PublicKey(), Token: token}
	must(cli.Connect("127.0.0.1:4000", opts))
	network.Advance(time.Hour)
	for ev := range srv.Poll() {
		fmt.Println(ev.Kind, ev.Conn.Token().User)
	}

	must(cli.Connect("127.0.0.1:4000", opts))
	network.Advance(time.Second)
	for ev := range cli.Poll() {
		if errors.Is(ev.Err, reliable.ErrTokenExpired) {
			fmt.Println(ev.Err)
		}
	}
	// Output:
	// Connected ada
	// reliable: the token has expired
}

package netsim_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/gamewire/gamewire/netsim"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	n := netsim.New(1)
	server := must(n.Listen("10.0.0.1:4000"))
	client := must(n.Listen("10.0.0.2:0"))
	link := netsim.Link{Delay: 50 * time.Millisecond}
	if err := client.SetLinks(link, link); err != nil {
		log.Fatal(err)
	}

	buf := make([]byte, 1500)
	server.OnStep(func() { // echo whatever has arrived
		for size, from, _, ok := server.Receive(buf); ok; size, from, _, ok = server.Receive(buf) {
			must(server.WriteToUDPAddrPort(buf[:size], from))
		}
	})

	start := n.Now()
	must(client.WriteTo([]byte("ping"), server.LocalAddr()))
	n.Advance(time.Second)
	size, from, at, _ := client.Receive(buf)
	fmt.Printf("%s from %v after %v\n", buf[:size], from, at.Sub(start))
	// Output: ping from 10.0.0.1:4000 after 100ms
}

func ExampleNetwork_Filter() {
	n := netsim.New(1)
	a, b := must(n.Listen("10.0.0.1:1")), must(n.Listen("10.0.0.2:2"))

	count := 0
	n.Filter(func(netsim.Packet) bool { // drop every second packet
		count++
		return count%2 == 1
	})
	stop := n.Every(time.Second/20, func() { must(a.WriteTo([]byte("state"), b.LocalAddr())) })
	defer stop()
	n.Advance(time.Second)

	out, _ := a.Stats()
	fmt.Println(out.Sent, "sent,", out.Filtered, "filtered")
	// Output: 20 sent, 10 filtered
}

func ExampleNewRealTime() {
	n := netsim.NewRealTime(1)
	a, b := must(n.Listen("10.0.0.1:1")), must(n.Listen("10.0.0.2:2"))
	defer a.Close()
	defer b.Close()
	if err := a.SetLinks(netsim.Link{Delay: time.Millisecond}, netsim.Link{}); err != nil {
		log.Fatal(err)
	}

	must(a.WriteTo([]byte("hello"), b.LocalAddr()))
	buf := make([]byte, 1500)
	size, from, err := b.ReadFrom(buf) // blocks, as on a real socket
	fmt.Println(string(buf[:size]), from, err)
	// Output: hello 10.0.0.1:1 <nil>
}

func ExampleParseLinks() {
	up, down, err := netsim.ParseLinks("rtt=100ms,loss=5%,up.rate=2mbit")
	fmt.Println(up.Delay, up.Loss, up.Rate)
	fmt.Println(down.Delay, down.Loss, down.Rate, err)
	// Output:
	// 50ms 0.05 2000000
	// 50ms 0.05 0 <nil>
}

func ExampleReadTrace() {
	// The link carries 1,500 bytes at 10 ms and again at 400 ms, and repeats.
	trace := must(netsim.ReadTrace(strings.NewReader("10\n400\n")))
	n := netsim.New(1)
	phone, server := must(n.Listen("10.0.0.1:1")), must(n.Listen("10.0.0.2:2"))
	if err := phone.SetLinks(netsim.Link{}, netsim.Link{Trace: trace}); err != nil {
		log.Fatal(err)
	}

	start, buf := n.Now(), make([]byte, 1400)
	for range 3 {
		must(server.WriteTo(buf, phone.LocalAddr()))
	}
	n.Advance(time.Second)
	for _, _, at, ok := phone.Receive(buf); ok; _, _, at, ok = phone.Receive(buf) {
		fmt.Println(at.Sub(start))
	}
	// Output:
	// 10ms
	// 400ms
	// 410ms
}

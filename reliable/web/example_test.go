//go:build !js

package web_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/gamewire/gamewire/reliable"
	"github.com/gamewire/gamewire/reliable/web"
)

// A client plays over WebSocket for as long as UDP does not work.
func ExampleClient() {
	server, err := reliable.Listen("127.0.0.1:0", reliable.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	site, err := web.Listen(server, web.Config{Address: "127.0.0.1:0"})
	if err != nil {
		log.Print(err)
		return
	}

	client, _, err := reliable.Dial(context.Background(), server.LocalAddr().String(), reliable.Config{}, reliable.ConnectOptions{
		ServerKey: server.PublicKey(),
		Web:       web.Client{Address: "http://" + site.Addr().String()},
	})
	if err != nil {
		log.Print(err)
		return
	}
	defer client.Close()
	fmt.Println("connected")
	// Output: connected
}

// Players on UDP, WebTransport and WebSocket meet at one endpoint.
func ExampleListen() {
	server, err := reliable.Listen(":40000", reliable.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close() // which closes the web side too
	if _, err := web.Listen(server, web.Config{Address: ":8080", Files: os.DirFS("page")}); err != nil {
		log.Print(err)
		return
	}
	for range server.Ready() {
		for ev := range server.Poll() {
			if ev.Kind == reliable.Connected {
				fmt.Println(ev.Conn.RemoteAddr(), "came by", ev.Conn.Peer().Network())
			}
		}
	}
}

func ExampleNewHandler() {
	server, err := reliable.Listen("127.0.0.1:0", reliable.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	handler, err := web.NewHandler(server, web.Config{Proxies: []string{"127.0.0.1"}})
	if err != nil {
		log.Print(err)
		return
	}
	mux := http.NewServeMux()
	mux.Handle(web.Path, handler)

	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, web.Path, nil))
	_, _ = io.Copy(os.Stdout, answer.Body)
	// Output: {"gamewire":1}
}

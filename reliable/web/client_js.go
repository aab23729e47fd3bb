package web

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

// These bound the question to the server, and its answer.
const (
	offerTimeout = time.Second
	maxOffer     = 4 << 10
)

func (Client) options() *websocket.DialOptions {
	return &websocket.DialOptions{Subprotocols: []string{subprotocol}}
}

// originRefused asks the server, since in a browser the library does not pass on close codes.
func originRefused(ctx context.Context, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, offerTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var offer struct{ Refused string }
	return json.NewDecoder(io.LimitReader(response.Body, maxOffer)).Decode(&offer) == nil && offer.Refused == "origin"
}

//go:build !js

package web

import (
	"context"

	"github.com/coder/websocket"
)

func (c Client) options() *websocket.DialOptions {
	return &websocket.DialOptions{Subprotocols: []string{subprotocol}, HTTPClient: c.HTTPClient}
}

// originRefused has nothing to add to the close code.
func originRefused(context.Context, string) bool { return false }

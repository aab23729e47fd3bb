//go:build !js

package webclient

import (
	"context"

	"github.com/coder/websocket"
)

func (d Dialer) options() *websocket.DialOptions {
	return &websocket.DialOptions{Subprotocols: []string{Subprotocol}, HTTPClient: d.HTTPClient}
}

// originRefused has nothing to add to the close code.
func originRefused(context.Context, string) bool { return false }

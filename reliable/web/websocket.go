//go:build !js

package web

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/reliable/internal/wire"
)

const (
	// upgradeTimeout is for handing the kernel the answer to an upgrade, which it nearly always takes at once.
	upgradeTimeout = 2 * time.Second
)

func (s *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	// Closing waits for us, so a client that reads nothing must not hold up its upgrade. Hijacking lifts the deadline.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(upgradeTimeout))
	hijacker := &hijacker{ResponseWriter: w}
	// The origin is judged after the upgrade, since a page cannot read why one failed.
	conn, err := websocket.Accept(hijacker, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, InsecureSkipVerify: true})
	if err != nil {
		s.logger.Debug("web: a WebSocket's upgrade failed", "peer", r.RemoteAddr, "err", err)
		return
	}
	defer func() { _ = conn.CloseNow() }()
	p := &webSocket{conn: conn, tcp: beneathTLS(hijacker.conn)}
	defer p.abort()
	limitUnsent(p.tcp)

	from := s.clientAddr(r)
	refusal := closeOrigin
	if s.admitsOrigin(r, s.ownHosts(r)...) {
		if s.hub.carry(p, "websocket", from, wire.Link{Lossless: true}) {
			return
		}
		refusal = closeTooMany
	}
	if place := s.refusing.enter(from.Addr(), p.abort); place != nil {
		defer place.leave()
		defer time.AfterFunc(closeTimeout, p.abort).Stop()
		p.close(refusal)
	}
}

// A hijacker notes the connection that the WebSocket library takes over.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (conn net.Conn, buffers *bufio.ReadWriter, err error) {
	// Some frameworks, gin among them, hold the status back until they are told.
	if lazy, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		lazy.WriteHeaderNow()
	}
	h.conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return h.conn, buffers, err
}

// A webSocket is a pipe with one datagram in each binary message.
type webSocket struct {
	conn *websocket.Conn
	tcp  net.Conn
	buf  [wire.MaxDatagram + 1]byte
}

func (p *webSocket) read() ([]byte, closeCode) {
	kind, message, err := p.conn.Reader(context.Background())
	if err != nil {
		return nil, closeGoingAway
	}
	if kind != websocket.MessageBinary {
		return nil, closeText
	}
	// io.ReadFull would not tell a message's end from the socket's.
	for size := 0; ; {
		n, err := message.Read(p.buf[size:])
		size += n
		switch {
		case size > wire.MaxDatagram:
			return nil, closeTooLarge
		case err == io.EOF: // a wrapped EOF is the socket's
			return p.buf[:size], 0
		case err != nil:
			return nil, closeGoingAway
		}
	}
}

func (p *webSocket) write(datagram []byte) {
	err := p.conn.Write(context.Background(), websocket.MessageBinary, datagram)
	if err != nil && !errors.Is(err, net.ErrClosed) {
		p.abort()
	}
}

func (p *webSocket) close(code closeCode) {
	_ = p.conn.Close(websocket.StatusCode(code), "") // it is closed even if the peer does not answer
}

func (p *webSocket) abort() { _ = p.tcp.Close() }

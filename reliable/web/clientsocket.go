package web

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/coder/websocket"

	"github.com/gamewire/gamewire/reliable"
)

// A clientSocket has one datagram in each binary message.
type clientSocket struct {
	ctx     context.Context
	conn    *websocket.Conn
	address string
	used    bool // a datagram has come
}

func (s *clientSocket) Read(buf []byte) (int, error) {
	kind, message, err := s.conn.Reader(s.ctx)
	if err != nil {
		return 0, s.explain(err)
	}
	if kind != websocket.MessageBinary {
		return 0, errors.New("the server sent text")
	}
	s.used = true
	// io.ReadFull would not tell a message's end from the socket's.
	for size := 0; size < len(buf); {
		n, err := message.Read(buf[size:])
		size += n
		if err == io.EOF { // a wrapped EOF is the socket's
			return size, nil
		}
		if err != nil {
			return 0, s.explain(err)
		}
	}
	return 0, errors.New("the server sent a message that is too large for a datagram")
}

func (s *clientSocket) explain(err error) error {
	switch code := closeCode(websocket.CloseStatus(err)); {
	case code == closeOrigin, !s.used && originRefused(s.ctx, s.address):
		return reliable.ErrOrigin
	case code == closeTooMany:
		return fmt.Errorf("the server has too many sockets, in all or from this address: %w", err)
	}
	return err
}

func (s *clientSocket) Write(datagram []byte) (int, error) {
	if err := s.conn.Write(s.ctx, websocket.MessageBinary, datagram); err != nil {
		return 0, err
	}
	return len(datagram), nil
}

func (s *clientSocket) Close() error { return s.conn.Close(websocket.StatusNormalClosure, "") }

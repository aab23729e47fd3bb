//go:build !js

package web

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"path"
	"strings"
	"time"
)

const (
	// maxHeaderBytes leaves room for a site's cookies.
	maxHeaderBytes = 16 << 10

	// A request's body may take readTimeout, and the answer writeTimeout, which is
	// enough for a large game on a slow line.
	readTimeout  = time.Minute
	writeTimeout = 10 * time.Minute
)

// serveHTTP runs the HTTP server of Listen, until the hub closes.
func (s *Server) serveHTTP(tcp net.Listener) {
	server := &http.Server{
		Handler:           http.HandlerFunc(s.route),
		Protocols:         new(http.Protocols),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: s.config.HandshakeTimeout,
		IdleTimeout:       s.config.HandshakeTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		ErrorLog:          slog.NewLogLogger(s.logger.Handler(), slog.LevelDebug), // any stranger can fail a handshake
		ConnState:         leaveOnceDone,
	}
	server.Protocols.SetHTTP1(true) // so that a socket is one request at a time
	limited := &limitedListener{Listener: tcp, pending: newPending(s.config.MaxPending), proxies: &s.proxies}
	serve := func() error { return server.Serve(limited) }
	if s.config.TLS != nil {
		server.TLSConfig = s.config.TLS.Clone()
		serve = func() error { return server.ServeTLS(limited, "", "") }
	}
	s.hub.serve(func() {
		if err := serve(); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
			s.logger.Error("web: the HTTP server failed, and takes no more clients", "err", err)
		}
	}, func() {
		_ = server.Close()
		_ = tcp.Close() // in case the server never had it
	})
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	files := publicFiles{s.config.Files}
	switch {
	case r.URL.Path == Path:
		s.ServeHTTP(w, r)
	case s.config.Files != nil && files.has(r.URL.Path):
		http.FileServerFS(files).ServeHTTP(w, r)
	case s.config.Page != nil:
		s.config.Page.ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

// A limitedListener bounds the sockets that speak HTTP, or have yet to.
type limitedListener struct {
	net.Listener
	pending *pending
	proxies *proxies
}

type limitedConn struct {
	*net.TCPConn
	place *place
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		from := parseAddr(conn.RemoteAddr().String()).Addr()
		if l.proxies.has(from) {
			from = netip.Addr{} // it speaks for many
		}
		abort := func() { _ = conn.Close() }
		if place := l.pending.enter(from, abort); place != nil {
			return limitedConn{conn.(*net.TCPConn), place}, nil
		}
		abort()
	}
}

func leaveOnceDone(conn net.Conn, state http.ConnState) {
	if state == http.StateHijacked || state == http.StateClosed {
		beneathTLS(conn).(limitedConn).place.leave()
	}
}

func beneathTLS(conn net.Conn) net.Conn {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.NetConn()
	}
	return conn
}

// publicFiles hides what a folder has that is no part of a page, such as .git and .env.
type publicFiles struct{ files fs.FS }

func (p publicFiles) has(urlPath string) bool {
	_, err := fs.Stat(p, path.Join(".", urlPath))
	return err == nil
}

func (p publicFiles) Open(name string) (fs.File, error) {
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") && part != "." && part != ".well-known" {
			return nil, fs.ErrNotExist
		}
	}
	if info, err := fs.Stat(p.files, name); err == nil && info.IsDir() {
		if _, err := fs.Stat(p.files, path.Join(name, "index.html")); err != nil {
			return nil, err
		}
	}
	return p.files.Open(name)
}

package scene

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"net/url"
	"os"
	"time"

	"github.com/gamewire/gamewire/game/message"
	"github.com/gamewire/gamewire/reliable"
)

// ErrSeatLost means that a client could not reach its server again while its seat was held.
var ErrSeatLost = errors.New("scene: the server was out of reach for longer than it holds a seat")

// DialOptions say whom a client connects to, and as who.
type DialOptions struct {
	// ServerKey is the server's public key. It may be zero only for a server on this
	// machine, or with InsecureSkipVerify. Both are as in reliable.ConnectOptions.
	ServerKey          reliable.PublicKey
	InsecureSkipVerify bool

	// Web is the server's web address, as in web.Client{Address: "https://play.example.com"}.
	// The client then plays over WebSocket for as long as UDP does not work.
	Web reliable.WebDialer

	// Token is for a server that demands one. It need not outlast the first connect.
	Token []byte

	// Spectate asks to watch, and not to play.
	Spectate bool

	// SeatFile is where to keep the secret that claims the player's seat, so that an app
	// which is relaunched gets the seat back. Close removes it. Empty means that only
	// this Client can claim the seat, or one with a valid token for the same user.
	SeatFile string

	// Transport must have the server's Protocol and Channels, if it set any. [Transport] completes it.
	Transport reliable.Config
}

// The pause before a redial doubles from firstPause to longestPause.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second

	// closeTime is how long Close waits for the server to hear of it.
	closeTime = time.Second
)

// A dialer keeps a client connected.
type dialer struct {
	endpoint *reliable.Endpoint
	address  string
	options  reliable.ConnectOptions
	seatFile string

	conn *reliable.Conn // the latest
	hold time.Duration  // of the last scene

	// While the client is away.
	lostBy  error
	giveUp  time.Time
	retryAt time.Time // zero while a connect is under way
	pause   time.Duration
}

// Dial connects to a server from a socket of its own, and returns once the server has let
// it in. Register handlers, and then call Update each frame. ctx bounds only this call.
//
// The address is "host:port" for UDP. With opts.Web it may be empty, for WebSocket alone, as under js/wasm.
func Dial(ctx context.Context, address string, schema *message.Schema, opts DialOptions) (*Client, error) {
	transport, options, err := opts.prepare(address, schema)
	if err != nil {
		return nil, err
	}
	e, conn, err := reliable.Dial(ctx, address, transport, options)
	if err != nil {
		return nil, err
	}
	return opts.start(schema, dialer{endpoint: e, address: address, options: options, conn: conn})
}

// Connect is Dial from a socket of the caller's, such as a simulated one, which it takes
// over. It returns at once, and Update reports a failure to connect.
func Connect(socket net.PacketConn, address string, schema *message.Schema, opts DialOptions) (*Client, error) {
	transport, options, err := opts.prepare(address, schema)
	if err != nil {
		return nil, err
	}
	e, err := reliable.NewClient(socket, transport)
	if err != nil {
		return nil, err
	}
	conn, err := e.Connect(address, options)
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return opts.start(schema, dialer{endpoint: e, address: address, options: options, conn: conn})
}

func (opts *DialOptions) prepare(address string, schema *message.Schema) (reliable.Config, reliable.ConnectOptions, error) {
	options := reliable.ConnectOptions{ServerKey: opts.ServerKey, Token: opts.Token, Web: opts.Web}
	options.InsecureSkipVerify = opts.InsecureSkipVerify || allLoopback(address, opts.Web)
	if opts.Spectate {
		options.Data = []byte{spectatorFlag}
	}
	transport, err := Transport(schema, opts.Transport)
	if err == nil {
		options.Ticket, err = keepTicket(opts.SeatFile, cmp.Or(address, webURL(opts.Web)))
	}
	return transport, options, err
}

func (opts *DialOptions) start(schema *message.Schema, d dialer) (*Client, error) {
	c := newClient(schema)
	var err error
	c.router, err = message.NewClient(d.endpoint, message.Config{Schema: schema, Logger: opts.Transport.Logger, Send: c.sendFrame})
	if err != nil {
		return nil, errors.Join(err, d.endpoint.Close())
	}
	c.dialer = d
	c.dialer.seatFile = opts.SeatFile
	return c, nil
}

// webURL returns where a dialer leads, or "" if there is none or its settings are bad.
func webURL(web reliable.WebDialer) string {
	if web == nil {
		return ""
	}
	addr, err := web.Addr()
	if err != nil {
		return ""
	}
	return addr.String()
}

// allLoopback reports whether every way to the server stays on this machine.
func allLoopback(address string, web reliable.WebDialer) bool {
	host, _, _ := net.SplitHostPort(address)
	if address != "" && !isLoopback(host) {
		return false
	}
	if web == nil {
		return true
	}
	addr, err := web.Addr()
	if err != nil {
		return true // connecting fails with that error, which says more than one about a key
	}
	u, err := url.Parse(addr.String())
	return err == nil && isLoopback(u.Hostname())
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}

// keepTicket returns the ticket that a file holds for a server. If it holds none, as when
// it is damaged or another server's, a new one takes its place.
func keepTicket(path, address string) (ticket reliable.Ticket, err error) {
	if path == "" {
		return reliable.NewTicket(), nil
	}
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ticket, fmt.Errorf("scene: SeatFile: %w", err)
	}
	var server, text string
	if _, err := fmt.Sscan(string(saved), &text, &server); err == nil && server == address && ticket.UnmarshalText([]byte(text)) == nil {
		return ticket, nil
	}
	ticket = reliable.NewTicket()
	fresh, _ := ticket.MarshalText() // it cannot fail
	if err := os.WriteFile(path, fmt.Appendf(fresh, " %s\n", address), 0o600); err != nil {
		return ticket, fmt.Errorf("scene: SeatFile: %w", err)
	}
	return ticket, nil
}

// seated notes that the server has welcomed the client.
func (d *dialer) seated(hold time.Duration) {
	d.hold = hold
	d.lostBy = nil
}

// mendable reports whether a connection ended, or could not begin, by a fault of the network.
func mendable(err error) bool {
	for _, cause := range [...]error{reliable.ErrTimeout, reliable.ErrReset, reliable.ErrPathMTU} {
		if errors.Is(err, cause) {
			return true
		}
	}
	var lookup *net.DNSError // a name cannot be looked up while the network is down
	return errors.As(err, &lookup)
}

// lose takes the end of a connection.
func (c *Client) lose(ev reliable.Event) {
	d := &c.dialer
	c.deliverAll()
	c.inbox.clear()
	wasPlaying := c.visit != nil
	c.visit = nil
	if !mendable(ev.Err) || d.hold == 0 {
		c.end(ev.Err)
		return
	}
	if wasPlaying {
		// The server notices at about the same time, and a connect may be under way at the last moment.
		d.giveUp = ev.At.Add(d.hold)
		d.pause = 0
		d.lostBy = ev.Err
	}
	// The clock's low bits spread the clients that one outage has cut off.
	d.retryAt = ev.At.Add(d.pause + time.Duration(mix(uint64(ev.At.UnixNano()))%uint64(firstPause)))
	d.pause = min(max(2*d.pause, firstPause), longestPause)
	c.router.Dispatch(ev)
	if wasPlaying {
		c.onAway.call(ev.Err)
	}
}

func (c *Client) redial(now time.Time) {
	d := &c.dialer
	switch {
	case c.err != nil || d.retryAt.IsZero() || now.Before(d.retryAt):
		return
	case now.After(d.giveUp):
		c.end(fmt.Errorf("%w: %w", ErrSeatLost, d.lostBy))
		return
	}
	c.stats.Redials++
	conn, err := d.endpoint.Connect(d.address, d.options)
	if err != nil {
		d.retryAt = now.Add(longestPause)
		return
	}
	d.conn = conn
	d.retryAt = time.Time{}
	c.epoch = 1
}

// end closes the client for good, and fails its requests.
func (c *Client) end(cause error) {
	c.err = cause
	c.visit = nil
	c.router.Dispatch(reliable.Event{Kind: reliable.Closed, Conn: c.dialer.conn, Err: cause})
}

// Close gives up the player's seat, and closes the client's socket. It waits up to a second
// for the server to hear. What was last drawn stays as it is.
func (c *Client) Close() error {
	if c.playback != nil {
		return c.playback.close()
	}
	d := &c.dialer
	d.conn.Close(0, "")
	if c.err == nil {
		c.end(reliable.ErrEndpointClosed)
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	_ = d.endpoint.Shutdown(ctx) // if the server does not hear, it holds the seat for a while
	err := d.endpoint.Close()
	if d.seatFile != "" {
		if removing := os.Remove(d.seatFile); !errors.Is(removing, fs.ErrNotExist) {
			err = errors.Join(err, removing)
		}
	}
	return err
}

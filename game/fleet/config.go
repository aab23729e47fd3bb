package fleet

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/gamewire/gamewire/game/internal/natskv"
)

// Config says where a fleet's directory is. The zero value embeds one, which
// only this process can reach. It prints and logs without its credentials.
type Config struct {
	// Name keeps this fleet apart from others on the same NATS, such as another
	// region's. It is up to 64 letters, digits, '-' and '_'. Empty means "default".
	Name string

	// URL names the servers of an outside cluster, separated by commas. Each
	// may hold a user and password, or a token: "tls://user:password@host:4222".
	// Empty starts an embedded server.
	URL string

	// Options are for the NATS connection: nats.UserCredentials, nats.RootCAs
	// and so on. They apply after the fleet's own, which reconnect for ever.
	Options []nats.Option

	// Replicas is how many NATS nodes hold the directory, if this process is
	// the one to create it. Zero means three on a cluster, and otherwise one.
	Replicas int

	// Listen is a loopback address, such as "127.0.0.1:0", where other
	// processes can reach the embedded server with [Fleet.EmbeddedURL].
	// Empty opens no socket.
	Listen string

	// Dir is where the embedded server keeps its data. Each write is on disk
	// before it is acknowledged, and Open refuses a Dir that is in use.
	// Empty means memory for the directory, and for other data a temporary folder,
	// which Close removes. Package natsstore refuses to keep bans there.
	Dir string

	// Logger hears when NATS is lost and found. Nil means slog.Default.
	Logger *slog.Logger
}

var validName = regexp.MustCompile(`^[\w-]{0,64}$`)

func (c Config) check() error {
	if err := natskv.CheckReplicas(c.Replicas); err != nil {
		return err
	}
	switch {
	case !validName.MatchString(c.Name):
		return fmt.Errorf("its Name %q is not up to 64 letters, digits, '-' and '_'", c.Name)
	case c.URL != "" && (c.Listen != "" || c.Dir != ""):
		return errors.New("it has a URL, but Listen and Dir are for the embedded server")
	case c.URL == "" && c.Replicas > 1:
		return errors.New("the embedded server is one node; give the URL of a cluster for more Replicas")
	case c.URL != "":
		_, err := hostsOf(c.URL)
		return err
	case c.Listen != "":
		if addr, err := netip.ParseAddrPort(c.Listen); err != nil || !addr.Addr().IsLoopback() {
			return fmt.Errorf("its Listen %q is not a loopback IP address and port; other machines need an outside cluster", c.Listen)
		}
	}
	return nil
}

// hostsOf returns a list of URLs without their credentials.
//
// Its errors quote nothing, since a secret could be in any part of a bad URL.
// An unescaped ',', '/', '?' or '#' in a password would make a host name of what
// is before it, so a list that could have been cut that way is refused as well.
func hostsOf(urls string) (string, error) {
	var hosts []string
	anonymous := false
	for text := range strings.SplitSeq(urls, ",") {
		text = strings.TrimSpace(text)
		hasScheme := strings.Contains(text, "://")
		if !hasScheme {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") || anonymous && u.User != nil && !hasScheme {
			return "", errors.New("its URL is not a list of nats://[user:password@]host[:port]; percent-encode any punctuation in a password")
		}
		anonymous = u.User == nil
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ","), nil
}

// where says which NATS the configuration is for, and nothing secret.
func (c Config) where() string {
	if c.URL == "" {
		return "embedded NATS"
	}
	hosts, err := hostsOf(c.URL)
	if err != nil {
		return "a malformed URL"
	}
	return "NATS at " + hosts
}

// Format hides the credentials, whatever the verb.
func (c Config) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "fleet %q on %s", c.Name, c.where()) }

// LogValue hides the credentials.
func (c Config) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(c)) }

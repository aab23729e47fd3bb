// Package webaddress reads the URL at which a server takes WebSockets.
package webaddress

import (
	"errors"
	"net/url"
	"strconv"
)

// Path is what an address with no path means.
const Path = "/gamewire"

// Parse reads a web address, and returns it with the scheme http or https, and with a path.
// Its errors quote nothing, since a bad URL could hold a password.
func Parse(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, errNotWeb
	}
	switch u.Scheme {
	case "http", "ws":
		u.Scheme = "http"
	case "https", "wss":
		u.Scheme = "https"
	default:
		return nil, errNotWeb
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return nil, errors.New("web: a web address's port must be a number from 1 to 65535")
	}
	if u.User != nil {
		return nil, errors.New("web: a web address cannot have a user or a password; identify players by tokens")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = Path
	}
	u.Fragment = ""
	return u, nil
}

var errNotWeb = errors.New(`web: a web address must be an http or https URL, such as "https://play.example.com"`)

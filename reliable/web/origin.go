//go:build !js

package web

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// originPattern is the form of an entry in Config.Origins: a scheme, a host and perhaps a port.
var originPattern = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d+|:\*)?$`)

// origins are the pages that may connect besides the server's own.
type origins []*regexp.Regexp

func (o *origins) parse(list []string) error {
	wildcards := strings.NewReplacer(`\*\.`, `[a-z0-9_.-]+\.`, `:\*`, `(:\d+)?`)
	for _, entry := range list {
		origin := canonicalOrigin(strings.TrimSuffix(entry, "/"))
		switch {
		case origin == "*":
			*o = append(*o, regexp.MustCompile(""))
		case originPattern.MatchString(origin):
			*o = append(*o, regexp.MustCompile("^"+wildcards.Replace(regexp.QuoteMeta(origin))+"$"))
		default:
			return fmt.Errorf(`%q in Origins is not a scheme and a host with no path, such as "https://example.com"`, entry)
		}
	}
	return nil
}

// canonicalOrigin writes an origin as browsers do (RFC 6454, section 6.2).
func canonicalOrigin(origin string) string {
	origin = strings.ToLower(origin)
	switch {
	case strings.HasPrefix(origin, "https://"):
		return strings.TrimSuffix(origin, ":443")
	case strings.HasPrefix(origin, "http://"):
		return strings.TrimSuffix(origin, ":80")
	}
	return origin
}

// ownHosts returns the host that an HTTP request was addressed to, here and at a proxy.
func (s *Server) ownHosts(r *http.Request) []string {
	hosts := []string{r.Host}
	if forwarded := r.Header.Get("X-Forwarded-Host"); forwarded != "" && s.proxies.sent(r) {
		first, _, _ := strings.Cut(forwarded, ",")
		hosts = append(hosts, strings.TrimSpace(first))
	}
	return hosts
}

// admitsOrigin reports whether a request comes from no page, from a page at one of
// the server's own hosts, or from a listed one.
func (s *Server) admitsOrigin(r *http.Request, ownHosts ...string) bool {
	origin := canonicalOrigin(r.Header.Get("Origin"))
	if origin == "" || slices.ContainsFunc(s.origins, func(o *regexp.Regexp) bool { return o.MatchString(origin) }) {
		return true
	}
	for _, host := range ownHosts {
		if origin == canonicalOrigin("https://"+host) || origin == canonicalOrigin("http://"+host) && !s.isHTTPS(r) {
			return true
		}
	}
	s.warn(&s.originWarning, "web: refused a page of another origin; list it in Origins if it is yours",
		"origin", clip(origin), "host", clip(r.Host))
	return false
}

// isHTTPS reports whether the server's own page is known to have come over TLS.
func (s *Server) isHTTPS(r *http.Request) bool {
	if r.Method == http.MethodConnect { // WebTransport has TLS whatever the page has
		return s.config.TLS != nil
	}
	return r.TLS != nil || s.proxies.sent(r) && r.Header.Get("X-Forwarded-Proto") == "https"
}

// clip shortens a stranger's text for the log.
func clip(text string) string {
	const longest = 200
	return text[:min(len(text), longest)]
}

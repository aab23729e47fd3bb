package site

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
)

// policy lets the page talk only to this server. The https address is WebTransport's, which a page on localhost also dials by
// number. Such a page tries [::1] as well, which a policy cannot name, and which the arena does not need.
const policy = "default-src 'self'; img-src 'self' data:; worker-src blob:; frame-ancestors 'none'; connect-src 'self' ws://%s https://127.0.0.1:%s"

// guard keeps other sites away. Any page that a person has open can send requests here.
func guard(h http.Handler, lan bool) http.Handler {
	h = http.NewCrossOriginProtection().Handler(h)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A site that points its own name at this machine is the same origin as itself. It cannot own an address.
		address, _ := netip.ParseAddr(hostName(r))
		if !namesLoopback(r) && (!lan || !address.Is4()) {
			http.Error(w, "the arena answers only as 127.0.0.1 or localhost, or with -lan by its IPv4 address", http.StatusForbidden)
			return
		}
		port := cmp.Or((&url.URL{Host: r.Host}).Port(), "80")
		w.Header().Set("Content-Security-Policy", fmt.Sprintf(policy, r.Host, port))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store") // the next run may have another page
		h.ServeHTTP(w, r)
	})
}

func localOnly(h http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !isLocal(r) {
			http.Error(w, "this is served only to the arena's own machine, as 127.0.0.1 or localhost", http.StatusForbidden)
			return
		}
		h(w, r)
	}
}

// isLocal reports whether a request is from this machine. One that a proxy here has passed on is not.
func isLocal(r *http.Request) bool {
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	forwarded := r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != ""
	return from.Addr().IsLoopback() && namesLoopback(r) && !forwarded
}

func namesLoopback(r *http.Request) bool {
	name := hostName(r)
	return name == "127.0.0.1" || name == "localhost"
}

func hostName(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }

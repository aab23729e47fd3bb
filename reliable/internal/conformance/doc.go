// Package conformance holds the transport to docs/protocol.md. It has only tests.
//
// They are built on a second client and decoder, which follow that page,
// share no code with the transport and reach it only through datagrams on a
// simulated network. Where the two disagree, the page decides.
package conformance

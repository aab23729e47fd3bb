// Package simulation holds only tests. From a seed they draw a server, its
// clients, a network and everything that goes wrong with them, and check each
// contract of package reliable through its public API. See docs/testing.md.
package simulation
